package system_test

import (
	"context"
	"encoding/hex"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonv1 "go.opentelemetry.io/proto/otlp/common/v1"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestOneTraceFollowsACardThroughEveryService(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T, string) (*drainboardtest.Server, func()){
		"in one process": func(t *testing.T, variable string) (*drainboardtest.Server, func()) {
			server := drainboardtest.NewServer(t, variable)
			return server, server.Stop
		},
		"in five processes": func(t *testing.T, variable string) (*drainboardtest.Server, func()) {
			in := newInstallation(t, variable)
			return in.Server, in.stop
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCollector(t)
			server, stop := start(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+c.url)
			b := drainboardtest.NewBoard(t, drainboardtest.On(server))
			card, other := b.Add("traced"), b.Add("other")

			b.Drain()
			b.WantDelivered(card, other)
			traceParent := b.Card(card).GetTraceParent()
			stop()

			services, cards := c.trace(traceParent)
			want := []string{"drainboard-board", "drainboard-dispatcher", "drainboard-gateway", "drainboard-lane-manager", "drainboard-outcome-recorder"}
			if !slices.Equal(services, want) || !slices.Equal(cards, []string{card}) {
				t.Errorf("trace %q has spans from %v about %v; want them from %v about %s", traceParent, services, cards, want, card)
			}
		})
	}
}

// collector receives traces over OTLP/gRPC.
type collector struct {
	collectorv1.UnimplementedTraceServiceServer
	url string

	mu      sync.Mutex
	batches []*tracev1.ResourceSpans
}

func newCollector(t *testing.T) *collector {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	c, server := &collector{url: "http://" + listener.Addr().String()}, grpc.NewServer()
	collectorv1.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return c
}

func (c *collector) Export(_ context.Context, request *collectorv1.ExportTraceServiceRequest) (*collectorv1.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches = append(c.batches, request.GetResourceSpans()...)
	return &collectorv1.ExportTraceServiceResponse{}, nil
}

// trace returns the services that have spans in a trace, and the cards that those spans name.
func (c *collector) trace(traceParent string) (services, cards []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, batch := range c.batches {
		for _, scope := range batch.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				if strings.Contains(traceParent, hex.EncodeToString(span.GetTraceId())) {
					services = include(services, batch.GetResource().GetAttributes(), "service.name")
					cards = include(cards, span.GetAttributes(), "drainboard.card")
				}
			}
		}
	}
	return services, cards
}

// include adds an attribute's value to a sorted set.
func include(set []string, attributes []*commonv1.KeyValue, key string) []string {
	for _, attribute := range attributes {
		if attribute.GetKey() == key {
			set = append(set, attribute.GetValue().GetStringValue())
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}
