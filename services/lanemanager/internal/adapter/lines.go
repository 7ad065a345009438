package adapter

import (
	"bufio"
	"errors"
	"io"
)

const (
	// stringLimit is where a JSON string is cut. It is well past what a transcript keeps, so that no secret is cut
	// before it is masked.
	stringLimit = 256 << 10
	// lineLimit is where a line is cut even so. It is below the longest that the ACP library reads.
	lineLimit = 8 << 20
)

// eachLine calls do with each line of r, which is valid only during the call. Long strings are cut as they are
// read, so that a line of any length takes little memory and is still JSON.
func eachLine(r io.Reader, do func(line []byte)) {
	var line clippedLine
	for reader := bufio.NewReaderSize(r, 64<<10); ; {
		piece, err := reader.ReadSlice('\n')
		line.add(piece)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line.kept) > 0 {
			do(line.kept)
		}
		if err != nil {
			return
		}
		line = clippedLine{kept: line.kept[:0]}
	}
}

type clippedLine struct {
	kept []byte
	// quoted says that a string is open, length how much of it has been read, and cut that the rest is dropped.
	quoted, cut bool
	length      int
	// escaped says that the last byte was a backslash, and digits how many of a \u escape are still to come.
	escaped bool
	digits  int
}

func (l *clippedLine) add(piece []byte) {
	for _, b := range piece {
		if b != '\n' && l.keeps(b) && len(l.kept) < lineLimit {
			l.kept = append(l.kept, b)
		}
	}
}

func (l *clippedLine) keeps(b byte) bool {
	l.length++
	switch {
	case l.escaped:
		if l.escaped = false; b == 'u' {
			l.digits = 4
		}
	case l.digits > 0:
		l.digits--
	case b == '"':
		l.quoted, l.cut, l.length = !l.quoted, false, 0
	case l.quoted:
		l.escaped, l.cut = b == '\\', l.length > stringLimit
	}
	return !l.cut
}
