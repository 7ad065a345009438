// Package page cuts stored messages into the pages of a list.
package page

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"

	"google.golang.org/protobuf/proto"

	"github.com/drainboard/drainboard/pkg/database"
	"github.com/drainboard/drainboard/pkg/rpc"
)

const (
	defaultSize = 100
	// MaxSize is the most entries that a page has.
	MaxSize = 1000
	// MaxBytes keeps a page of large cards under the 4 MiB that gRPC clients accept by default.
	MaxBytes = 3 << 20
)

// Request is the request of a method that lists.
type Request interface {
	GetPageSize() int32
	GetPageToken() string
}

// Open returns the size of the page that a request asks for, and reads its token into cursor.
func Open(request Request, cursor any) (int32, error) {
	if token := request.GetPageToken(); token != "" {
		data, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil || bytes.Contains(data, []byte(`\u0000`)) || json.Unmarshal(data, cursor) != nil {
			return 0, rpc.Invalid("page_token", "this is not a token that the list returned: start again without one")
		}
	}
	return min(cmp.Or(request.GetPageSize(), defaultSize), MaxSize), nil
}

// Token returns the token of the page after a cursor.
func Token(cursor any) string {
	data, _ := json.Marshal(cursor) //nolint:errchkjson // A cursor is made of strings and numbers.
	return base64.RawURLEncoding.EncodeToString(data)
}

// Decode decodes rows that were read with a limit of one more than size, and says whether more follow.
func Decode[M any, P interface {
	*M
	proto.Message
}](rows [][]byte, size int32) ([]P, bool, error) {
	var page []P
	total := 0
	for _, row := range rows {
		if total += len(row); len(page) == int(size) || (total > MaxBytes && len(page) > 0) {
			return page, true, nil
		}
		message, err := database.Decode[M, P](row)
		if err != nil {
			return nil, false, err
		}
		page = append(page, message)
	}
	return page, false, nil
}

type numbered = struct {
	Number int64
	Data   []byte
}

// DecodeNumbered is Decode for rows in the order of their numbers. It returns the next page's token.
func DecodeNumbered[M any, P interface {
	*M
	proto.Message
}, Row ~numbered](rows []Row, size int32) ([]P, string, error) {
	data := make([][]byte, len(rows))
	for i, row := range rows {
		data[i] = numbered(row).Data
	}
	page, more, err := Decode[M, P](data, size)
	if !more {
		return page, "", err
	}
	return page, Token(numbered(rows[len(page)-1]).Number), nil
}
