package flow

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
	defaultPageSize = 100
	maxPageSize     = 1000
	// maxPageBytes keeps a page of large cards under the 4 MiB that gRPC clients accept by default.
	maxPageBytes = 3 << 20
)

type pageRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

// openPage returns the size of the page that a request asks for, and reads its token into cursor.
func openPage(request pageRequest, cursor any) (int32, error) {
	if token := request.GetPageToken(); token != "" {
		data, err := base64.RawURLEncoding.DecodeString(token)
		if err != nil || bytes.Contains(data, []byte(`\u0000`)) || json.Unmarshal(data, cursor) != nil {
			return 0, rpc.Invalid("page_token", "this is not a token that the list returned: start again without one")
		}
	}
	return min(cmp.Or(request.GetPageSize(), defaultPageSize), maxPageSize), nil
}

// pageToken returns the token of the page after a cursor.
func pageToken[Cursor string | int64 | Place](cursor Cursor) string {
	data, _ := json.Marshal(cursor) //nolint:errchkjson // No such cursor can fail.
	return base64.RawURLEncoding.EncodeToString(data)
}

// decodePage decodes rows that were read with a limit of one more than size, and says whether more follow.
func decodePage[M any, P interface {
	*M
	proto.Message
}](rows [][]byte, size int32) ([]P, bool, error) {
	var page []P
	total := 0
	for _, row := range rows {
		if total += len(row); len(page) == int(size) || (total > maxPageBytes && len(page) > 0) {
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
