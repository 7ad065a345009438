package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// drainLimit bounds the wait for a pipe that a process outside the tree holds open.
const drainLimit = time.Second

// output carries a command's stdout and stderr to the log, up to its limit, and remembers their tail.
type output struct {
	reader, writer *os.File
	log            *os.File
	drained        chan struct{}

	secret []byte
	// held may be the start of the secret.
	held []byte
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
	o := &output{log: log, secret: []byte(job.Secret), drained: make(chan struct{})}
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
		_, _ = io.Copy(o, o.reader)
	}()
	return o, nil
}

// Write never fails: a command must not die of a full log.
func (o *output) Write(p []byte) (int, error) {
	data := p
	if len(o.secret) > 0 {
		data = bytes.ReplaceAll(append(o.held, p...), o.secret, []byte("[redacted]"))
		hold := min(len(o.secret)-1, len(data))
		for !bytes.HasSuffix(data, o.secret[:hold]) {
			hold--
		}
		data, o.held = data[:len(data)-hold], data[len(data)-hold:]
	}
	o.keep(data)
	return len(p), nil
}

func (o *output) keep(data []byte) {
	o.tail = append(o.tail, data...)
	o.tail = o.tail[max(0, len(o.tail)-tailSize):]
	written, err := o.log.Write(data[:min(int64(len(data)), o.room)])
	if o.room -= int64(written); err != nil {
		o.room = 0
	}
	o.omitted += len(data) - written
}

// finish waits for the last output, and returns the tail.
func (o *output) finish() []byte {
	defer o.log.Close()
	defer o.reader.Close()
	_ = o.writer.Close()
	_ = o.reader.SetReadDeadline(time.Now().Add(drainLimit))
	<-o.drained
	o.keep(o.held)
	if kept := min(o.omitted, len(o.tail)); kept > 0 {
		_, _ = fmt.Fprintf(o.log, "\n[drainboard] the log is full: %d bytes are left out, and the last %d follow\n%s",
			o.omitted-kept, kept, o.tail[len(o.tail)-kept:])
	}
	return o.tail
}
