package local

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"syscall"
)

// reportDescriptor is the first descriptor after the standard three.
const reportDescriptor = 3

// Report is the pipe by which a background server speaks to the command that started it. Writes are
// best effort, since that command may have gone.
type Report struct{ pipe *os.File }

type reportLine struct{ Notice, Failure string }

// OpenReport returns the report of a server that Start started.
func OpenReport() Report {
	syscall.CloseOnExec(reportDescriptor)
	return Report{os.NewFile(reportDescriptor, "report")}
}

// Notice tells the person why the start is slow.
func (r Report) Notice(sentence string) {
	_ = json.NewEncoder(r.pipe).Encode(reportLine{Notice: sentence})
}

// End says that the server is ready, or why it failed. Only the first call counts.
func (r Report) End(failure error) {
	if failure != nil {
		_ = json.NewEncoder(r.pipe).Encode(reportLine{Failure: failure.Error()})
	}
	_ = r.pipe.Close()
}

// readReport shows a report's notices until it ends, and returns its failure.
func readReport(pipe io.Reader, stderr io.Writer) string {
	for lines := json.NewDecoder(pipe); ; {
		var line reportLine
		if lines.Decode(&line) != nil || line.Failure != "" {
			return line.Failure
		}
		fmt.Fprintln(stderr, line.Notice)
	}
}
