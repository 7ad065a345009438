package host

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drainboard/drainboard/services/lanemanager/internal/durable"
)

// Name returns the name that is kept in a host's directory, and makes one up the first time.
func Name(dir string) (string, error) {
	const longest, suffix = 40, 6
	path := filepath.Join(dir, "name")
	if kept, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(kept)), err
	}
	// A machine with no name still gets the suffix.
	machine, _ := os.Hostname()
	machine = strings.Trim(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(machine, "-"), "-")
	name := strings.ToLower(cmp.Or(machine[:min(len(machine), longest)], "host") + "-" + rand.Text()[:suffix])
	return name, durable.Write(path, []byte(name+"\n"))
}
