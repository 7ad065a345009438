package supervisor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

// ErrLost reports a command whose supervisor vanished without writing its exit status.
var ErrLost = errors.New("the supervisor ended without an exit status, as after a kill or a restart of the machine")

// Receipt is the path of the file that stands for one command. The supervisor holds a lock on it while the
// command runs, and whoever first writes to it decides whether the command starts at all.
type Receipt string

const (
	receiptSuffix = ".command"
	started       = "started"
	voided        = "voided"
)

// NewReceipt returns an unused receipt in dir.
func NewReceipt(dir string) Receipt { return Receipt(filepath.Join(dir, rand.Text()+receiptSuffix)) }

// Receipts lists those in dir.
func Receipts(dir string) ([]Receipt, error) {
	entries, err := os.ReadDir(dir)
	var receipts []Receipt
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), receiptSuffix) {
			receipts = append(receipts, Receipt(filepath.Join(dir, entry.Name())))
		}
	}
	return receipts, err
}

func (r Receipt) exitFile() string { return string(r) + ".exit" }
func (r Receipt) stopFile() string { return string(r) + ".stop" }

// Stop asks the supervisor to end the command. It looks for the file, so no process id can be mistaken.
func (r Receipt) Stop() error { return os.WriteFile(r.stopFile(), nil, 0o600) }

// abandoned reports whether the command was told to stop, or its state was deleted from under it.
func (r Receipt) abandoned() bool {
	_, stopErr := os.Stat(r.stopFile())
	_, ownErr := os.Stat(string(r))
	return stopErr == nil || errors.Is(ownErr, fs.ErrNotExist)
}

// claim locks the receipt and writes word to it if it is blank. It returns the word that was there before.
func (r Receipt) claim(word string) (*os.File, string, error) {
	file, err := os.OpenFile(string(r), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, "", err
	}
	var before []byte
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		before, err = os.ReadFile(string(r))
	}
	if err == nil && len(before) == 0 {
		_, err = file.WriteString(word)
	}
	if err != nil {
		return nil, "", errors.Join(err, file.Close())
	}
	return file, string(before), nil
}

// Started reports whether the command ever started. After a no, it never will.
func (r Receipt) Started() (bool, error) {
	file, word, err := r.claim(voided)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return word == started, file.Close()
}

// Wait waits for a command that another process started. If stop closes first, the command is stopped.
func (r Receipt) Wait(ctx context.Context, stop <-chan struct{}) (Exit, error) {
	for tick := time.Tick(pollInterval); ; {
		file, _, err := r.claim(voided)
		if err == nil {
			defer file.Close()
			return r.exit()
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return Exit{}, err
		}
		select {
		case <-ctx.Done():
			return Exit{}, ctx.Err()
		case <-stop:
			if r.Stop() == nil {
				stop = nil
			}
			<-tick
		case <-tick:
		}
	}
}

func (r Receipt) exit() (Exit, error) {
	var exit Exit
	if err := durable.Load(r.exitFile(), &exit); errors.Is(err, fs.ErrNotExist) {
		return exit, ErrLost
	} else if err != nil {
		return exit, fmt.Errorf("read the exit status: %w", err)
	}
	return exit, nil
}
