package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"
	"github.com/drainboard/drainboard/pkg/page"
	"github.com/drainboard/drainboard/services/board/internal/rules"
)

// reportPeriod is how far back a report looks unless it is told.
const reportPeriod = 24 * time.Hour

// ReportService serves v1.ReportService.
type ReportService struct{ *Flow }

// GetReport writes the morning brief.
func (s ReportService) GetReport(ctx context.Context, request *v1.GetReportRequest) (*v1.Report, error) {
	r, board, err := s.Read(ctx, request.GetBoard())
	if err != nil {
		return nil, err
	}
	since := cmp.Or(request.GetSince(), timestamppb.New(time.Now().Add(-reportPeriod)))
	keys, err := r.Queries.ListDelivered(ctx, r.Tenant, r.Key, since.AsTime().UnixMicro())
	if err != nil {
		return nil, fmt.Errorf("list deliveries: %w", err)
	}
	var landed []*v1.Landed
	for some := range slices.Chunk(keys, page.MaxSize) {
		cards, err := r.read(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, each := range cards {
			landed = append(landed, rules.Landed(each.card))
		}
	}
	slices.SortStableFunc(landed, rules.Riskier)
	inbox, err := InboxService(s).ListInbox(ctx, &v1.ListInboxRequest{Board: r.Key, PageSize: page.MaxSize})
	return &v1.Report{
		Since: since, Landed: landed[:min(len(landed), page.MaxSize)], LandedCount: int32(len(landed)), Waiting: inbox.GetItems(),
		Agents: rules.CostByAgent(landed), Spend: board.GetSpend(), Budget: board.GetBudget(),
	}, err
}
