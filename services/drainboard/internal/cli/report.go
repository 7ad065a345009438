package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
)

func (a *app) reportCommand() *cobra.Command {
	request := &v1.GetReportRequest{}
	c := a.onBoard("report", "Print the morning brief: what landed, riskiest first, what waits, and the cost", func(ctx context.Context, _ []string) error {
		request.Board = a.board
		report, err := a.api().GetReport(ctx, request)
		if err != nil {
			return err
		}
		return a.show(a.screen().Report(a.board, report, time.Now()), report)
	})
	c.Flags().Func("since", "go back to this `TIME`, or by this long, such as 12h or 3d (default 24h)", func(text string) error {
		if ago, ok := parseAgo(text); ok {
			request.Since = timestamppb.New(time.Now().Add(-ago))
		} else if bind(nil, request).at("since").Set(text) != nil {
			return errors.New("write how long ago, as in 12h or 3d, a date, as in 2027-03-01, or a time with its zone, as in 2027-03-01T17:00+01:00")
		}
		return nil
	})
	return c
}

// parseAgo reads a duration, which may be in days.
func parseAgo(text string) (time.Duration, bool) {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(count, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	ago, err := time.ParseDuration(text)
	return ago, err == nil && ago >= 0
}
