package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// drainLimit bounds the wait for a pipe that a process outside the tree holds open.
const drainLimit = time.Second

// output carries a command's stdout and stderr to the log, up to its limit, and remembers their tail.
type output struct {
	reader, writer *os.File
	log            *os.File
	drained        chan struct{}
	// printed counts the bytes of output, before any is masked or held back.
	printed atomic.Int64

	tail []byte
	room int64
	// omitted counts the bytes that the log did not take.
	omitted int
}

func openOutput(job Job) (*output, error) {
	log, err := os.OpenFile(job.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	o := &output{log: log, drained: make(chan struct{})}
	size, err := log.Seek(0, io.SeekEnd)
	if err == nil {
		o.reader, o.writer, err = os.Pipe()
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	o.room = max(0, LogLimit-size)
	go func() {
		defer close(o.drained)
		masked := job.Secrets.Writer(o)
		_, _ = io.Copy(masked, readerFunc(o.read))
		_ = masked.Close()
	}()
	return o, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (o *output) read(p []byte) (int, error) {
	n, err := o.reader.Read(p)
	o.printed.Add(int64(n))
	return n, err
}

// Write never fails: a command must not die of a full log.
func (o *output) Write(data []byte) (int, error) {
	o.tail = append(o.tail, data[max(0, len(data)-tailSize):]...)
	o.tail = o.tail[:copy(o.tail, o.tail[max(0, len(o.tail)-tailSize):])]
	o.omitted += len(data)
	if o.room > 0 {
		written, err := o.log.Write(data[:min(int64(len(data)), o.room)])
		if o.room, o.omitted = o.room-int64(written), o.omitted-written; err != nil {
			o.room = 0
		}
	}
	return len(data), nil
}

// finish waits for the last output, and returns the tail.
func (o *output) finish() []byte {
	defer o.log.Close()
	defer o.reader.Close()
	_ = o.writer.Close()
	_ = o.reader.SetReadDeadline(time.Now().Add(drainLimit))
	<-o.drained
	if kept := min(o.omitted, len(o.tail)); kept > 0 {
		_, _ = fmt.Fprintf(o.log, "\n[drainboard] the log is full: %d bytes are left out, and the last %d follow\n%s",
			o.omitted-kept, kept, o.tail[len(o.tail)-kept:])
	}
	return o.tail
}
