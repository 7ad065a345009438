// Package durable keeps small values in files that a crash leaves either whole or unchanged.
package durable

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
)

// Write replaces the file at path with data.
func Write(path string, data []byte) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Save replaces the file at path with value. Unlike JSON, gob keeps file names that are not UTF-8.
func Save(path string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return Write(path, data.Bytes())
}

// Load reads what Save wrote.
func Load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(value)
}
