// Package telemetry gives a service its structured log and its OpenTelemetry traces.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc"
)

// Telemetry is one service's log and tracer.
type Telemetry struct {
	Log      *slog.Logger
	Provider trace.TracerProvider

	exporting *sdktrace.TracerProvider
}

// New returns the telemetry of the named service. Traces are exported over OTLP/gRPC when
// OTEL_EXPORTER_OTLP_ENDPOINT or OTEL_EXPORTER_OTLP_TRACES_ENDPOINT is set, and cost nothing otherwise.
func New(ctx context.Context, service string, log *slog.Logger) (*Telemetry, error) {
	t := &Telemetry{Log: log.With("service", service), Provider: noop.NewTracerProvider()}
	if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") == "" && os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		return t, nil
	}
	exporter, err := otlptracegrpc.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("make the trace exporter: %w", err)
	}
	t.exporting = sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter),
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "drainboard-"+service))),
	)
	t.Provider = t.exporting
	return t, nil
}

// Exporting reports whether spans go anywhere.
func (t *Telemetry) Exporting() bool { return t.exporting != nil }

// Shutdown sends the spans that are still buffered.
func (t *Telemetry) Shutdown(ctx context.Context) error {
	if !t.Exporting() {
		return nil
	}
	return t.exporting.Shutdown(ctx)
}

// Start begins a span inside the context's trace.
func (t *Telemetry) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	return t.Provider.Tracer("drainboard").Start(ctx, name, options...) //nolint:spancheck // The caller ends it.
}

// Follow begins a span in the trace that follows a card, or a new trace if traceParent is empty.
func (t *Telemetry) Follow(ctx context.Context, traceParent, name, board, card string) (context.Context, trace.Span) {
	ctx = trace.ContextWithSpanContext(ctx, trace.SpanContext{})
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceParent})
	return t.Start(ctx, name, trace.WithAttributes(attribute.String("drainboard.board", board), attribute.String("drainboard.card", card)))
}

// TraceParent returns the W3C traceparent of the context's span, or "" if it has none.
func TraceParent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier["traceparent"]
}

// DialOption traces the calls of a gRPC client.
func (t *Telemetry) DialOption() grpc.DialOption {
	if !t.Exporting() {
		return grpc.EmptyDialOption{}
	}
	return grpc.WithStatsHandler(otelgrpc.NewClientHandler(t.grpcOptions()...))
}

// ServerOption traces the calls of a gRPC server.
func (t *Telemetry) ServerOption() grpc.ServerOption {
	if !t.Exporting() {
		return grpc.EmptyServerOption{}
	}
	return grpc.StatsHandler(otelgrpc.NewServerHandler(t.grpcOptions()...))
}

func (t *Telemetry) grpcOptions() []otelgrpc.Option {
	return []otelgrpc.Option{otelgrpc.WithTracerProvider(t.Provider), otelgrpc.WithPropagators(propagation.TraceContext{})}
}
