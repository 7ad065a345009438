package transcript_test

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/services/lanemanager/internal/redact"
	"github.com/drainboard/drainboard/services/lanemanager/internal/transcript"
)

func TestNothingWrittenHoldsEvenTheStartOfASecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	var written bytes.Buffer
	record := transcript.New(transcript.Setting{}, redact.Secrets{secret}, &written, &written)
	for _, text := range []string{secret, strings.Repeat("x", 4<<10-12) + secret + "tail", strings.Repeat("x", 64<<10-12) + secret + "tail"} {
		for _, write := range []func(string){record.Think, record.Respond, record.Complain, record.Print, record.Restart, record.Session} {
			write(text)
		}
		record.Act("tool", text)
		record.End(transcript.Ending{Message: text})
		written.WriteString(record.Report().String())
	}
	if strings.Contains(written.String(), "hunter") || !strings.Contains(written.String(), redact.Mask) {
		t.Error("a secret shows, or nothing does")
	}
}

func TestActivitiesAreReadInValidBatchesUpToAHalfWrittenOne(t *testing.T) {
	t.Parallel()
	var file bytes.Buffer
	record := transcript.New(transcript.Setting{}, nil, io.Discard, &file)
	for i := range 250 {
		record.Respond("a\x00\xff" + strings.Repeat("é", i/240*40_000))
	}
	reader, count := bytes.NewReader(file.Bytes()[:file.Len()-1]), 0
	for start := int64(0); ; {
		batch, stop := transcript.ReadActivities(reader, start)
		if len(batch) == 0 {
			break
		}
		request := &fleetv1.AppendActivitiesRequest{Run: "00000000-0000-4000-8000-000000000000", Start: start, Stop: stop, Activities: batch}
		if err := protovalidate.Validate(request); err != nil {
			t.Fatal(err)
		}
		start, count = stop, count+len(batch)
	}
	if count != 249 {
		t.Errorf("read %d", count)
	}
}

func TestTotalThatHasShrunkWasCountedAfresh(t *testing.T) {
	t.Parallel()
	earlier := &v1.Conversation{Id: "a", Stated: &v1.Usage{InputTokens: 900, Cost: 9}}
	record, total := transcript.New(transcript.Setting{Earlier: earlier}, nil, io.Discard, io.Discard), &v1.Usage{InputTokens: 100, Cost: 1}
	if record.SettleTotal(total); !proto.Equal(record.Report().GetUsage(), total) {
		t.Errorf("got %v", record.Report())
	}
}

func TestReportThatTheServerWouldRefuseIsDropped(t *testing.T) {
	t.Parallel()
	data, err := proto.Marshal(&fleetv1.AgentReport{Usage: &v1.Usage{Cost: math.NaN()}})
	if err != nil || transcript.ParseReport(data) != nil || transcript.ParseReport([]byte("garbage")) != nil {
		t.Errorf("one was taken: %v", err)
	}
}
