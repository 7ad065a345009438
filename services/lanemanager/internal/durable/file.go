// Package durable keeps small values in files that a crash leaves either whole or unchanged.
package durable

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Write replaces the file at path with data, and returns once that is on disk.
func Write(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	if err := Sync(path + ".new"); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Save replaces the file at path with value. That outlasts the process at once, and a power cut only after
// Sync, which is slow and so is left for the caller to overlap with other work.
// Unlike JSON, gob keeps file names that are not UTF-8.
func Save(path string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Sync returns once the file at path is on disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Load reads what Save wrote. A file that a power cut left short does not exist.
func Load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(value)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fs.ErrNotExist
	}
	return err
}
