package drain

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/drainboard/drainboard/services/drainboard/internal/view"
)

// display is lines that scroll, with a footer that a terminal redraws in place below them.
type display struct {
	mu     sync.Mutex
	file   *os.File
	footer string
}

func (d *display) screen() view.Screen { return view.ScreenOf(d.file) }

// Write prints whole lines above the footer.
func (d *display) Write(lines []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, err := fmt.Fprint(d.file, d.erase(), string(lines), d.footer)
	return len(lines), err
}

func (d *display) setFooter(footer string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if footer != d.footer && d.screen().Width > 0 {
		fmt.Fprint(d.file, d.erase(), footer)
		d.footer = footer
	}
}

func (d *display) erase() string {
	if d.footer == "" {
		return ""
	}
	return "\r" + ansi.CursorUp(strings.Count(d.footer, "\n")) + ansi.EraseScreenBelow
}
