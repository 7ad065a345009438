package transcript

import (
	"bytes"
	"io"

	"google.golang.org/protobuf/encoding/protodelim"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

const (
	// mostActivities is all that the recorder keeps of a run, and batchCount all that it takes in one call.
	mostActivities = 100_000
	batchCount     = 100
	// fileLimit is the size at which the file takes no more.
	fileLimit = 8 << 20
	// batchSize has room for the longest activity.
	batchSize = 4 * wordsLimit
)

// activityWriter appends activities to a file, each led by its length.
type activityWriter struct {
	file        io.Writer
	count, size int
}

// write gives up for good at the first failure, since what follows half an activity could not be read.
func (w *activityWriter) write(activity *v1.Activity) {
	if w.count >= mostActivities || w.size >= fileLimit {
		return
	}
	n, err := protodelim.MarshalTo(w.file, activity)
	if w.count, w.size = w.count+1, w.size+n; err != nil {
		w.size = fileLimit
	}
}

// ReadActivities returns a batch of the whole activities that follow start in a file, and where they stop.
func ReadActivities(file io.ReaderAt, start int64) (batch []*v1.Activity, stop int64) {
	// An error leaves what was read, and the next call goes on from there.
	data, _ := io.ReadAll(io.NewSectionReader(file, start, max(0, min(batchSize, fileLimit+batchSize-start))))
	reader, stop := bytes.NewReader(data), start
	for len(batch) < batchCount {
		activity := &v1.Activity{}
		if (protodelim.UnmarshalOptions{MaxSize: batchSize}).UnmarshalFrom(reader, activity) != nil {
			break
		}
		batch, stop = append(batch, activity), start+int64(len(data)-reader.Len())
	}
	return batch, stop
}
