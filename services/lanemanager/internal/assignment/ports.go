package assignment

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Blocks lie below the ports that Linux and macOS hand out by themselves.
const (
	firstPort  = 20000
	blockSize  = 10
	blockCount = 1200
)

// Ports hands out blocks of ten ports, each named by its first. The zero value is ready for use.
type Ports struct{ taken sync.Map }

// Take returns a block that no other lane has and nothing listens on. The choice is random, so that
// two lane hosts on one machine are unlikely to pick the same one before either is listened on.
func (p *Ports) Take(ctx context.Context) (int, error) {
	from := rand.IntN(blockCount)
	for i := range blockCount {
		port := firstPort + (from+i)%blockCount*blockSize
		if !p.Hold(port) {
			continue
		}
		if unused(ctx, port) {
			return port, nil
		}
		p.Release(port)
	}
	return 0, errors.New("no ten ports in a row are free on the loopback address between 20000 and 31999: stop what is using them")
}

// Hold takes a particular block, and reports whether it was free.
func (p *Ports) Hold(port int) bool {
	_, taken := p.taken.LoadOrStore(port, true)
	return !taken
}

// Release gives a block back.
func (p *Ports) Release(port int) { p.taken.Delete(port) }

func unused(ctx context.Context, first int) bool {
	for port := first; port < first+blockSize; port++ {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}
