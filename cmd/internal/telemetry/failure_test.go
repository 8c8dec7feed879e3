package telemetry

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	collecttrace "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// What becomes of a batch that a collector has refused.
const (
	dropped = "dropped"
	resent  = "resent"
	paused  = "paused"
)

// fate exports one span twice, to a collector that counts its requests.
func fate(t *testing.T, address, protocol string, requests *atomic.Int32) (fate string, first error) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
	t.Setenv("OTEL_LOGS_EXPORTER", "none")
	export := Export{Worktree: worktreeWith(t, journal.KindCall, journal.Call{}), Endpoints: Endpoints{Flag: address}}
	_, first = export.Run(t.Context())
	_, second := export.Run(t.Context())
	switch {
	case first == nil:
		return "taken", nil
	case requests.Load() == 2:
		return resent, first
	case second == nil:
		return dropped, first
	}
	return paused, first
}

func TestAnHTTPStatusDecidesWhetherABatchIsSentAgain(t *testing.T) {
	later := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		status           int
		retryAfter, want string
	}{
		{400, "", dropped}, {404, "", dropped}, {413, "", dropped}, {500, "120", dropped},
		{401, "", resent}, {302, "", resent}, {429, "", resent}, {502, "", resent}, {503, "0", resent}, {504, "soon", resent},
		{429, "120", paused}, {503, later, paused},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			body, _ := proto.Marshal(status.New(codes.Unknown, "its own words").Proto())
			_, _ = w.Write(body)
		}))
		if got, err := fate(t, server.URL, "http/protobuf", &requests); got != c.want || !strings.Contains(err.Error(), "its own words") {
			t.Errorf("%v: got %s, %v", c, got, err)
		}
		server.Close()
	}
}

type refusingCollector struct {
	collecttrace.UnimplementedTraceServiceServer
	answer   *status.Status
	requests atomic.Int32
}

func (c *refusingCollector) Export(context.Context, *collecttrace.ExportTraceServiceRequest) (*collecttrace.ExportTraceServiceResponse, error) {
	c.requests.Add(1)
	return nil, c.answer.Err()
}

func TestAGRPCStatusDecidesWhetherABatchIsSentAgain(t *testing.T) {
	waiting := func(code codes.Code) *status.Status {
		answer, _ := status.New(code, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Minute)})
		return answer
	}
	for answer, want := range map[*status.Status]string{
		status.New(codes.InvalidArgument, ""):   dropped,
		status.New(codes.ResourceExhausted, ""): dropped,
		status.New(codes.Unavailable, ""):       resent,
		status.New(codes.Unauthenticated, ""):   resent,
		waiting(codes.ResourceExhausted):        paused,
		waiting(codes.Unavailable):              paused,
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		collector, server := &refusingCollector{answer: answer}, grpc.NewServer()
		collecttrace.RegisterTraceServiceServer(server, collector)
		go server.Serve(listener) //nolint:errcheck // It ends when it is stopped.
		if got, err := fate(t, "http://"+listener.Addr().String(), "grpc", &collector.requests); got != want {
			t.Errorf("%v: got %s, %v", answer, got, err)
		}
		server.Stop()
	}
}

func TestTheBatchesAfterADroppedOneAreSent(t *testing.T) {
	calls := make([]any, batchRecords+7)
	for i := range calls {
		calls[i] = journal.Call{}
	}
	url, spans, _ := collect(t, http.StatusBadRequest)
	sent, err := Export{Worktree: worktreeWith(t, journal.KindCall, calls...), Endpoints: Endpoints{Flag: url}}.Run(t.Context())
	if err == nil || len(*spans) != 7 || sent[0].Dropped != batchRecords || sent[0].Cursor != int64(len(calls)) {
		t.Errorf("%d spans arrived: %+v, %v", len(*spans), sent, err)
	}
}

func TestCallsThatRunAtOnceAreToldApartByTheirIDs(t *testing.T) {
	began := time.Now()
	call := func(id string) any {
		return map[string]any{"time": began, "request": "request", "outcome": "allow", "call_id": id}
	}
	result := func(id string, took time.Duration) any { return map[string]any{"time": began.Add(took), "call_id": id} }
	w := worktreeWith(t, journal.KindCall, call("first"), call("second"))
	record(t, w, journal.KindResult, result("second", time.Second), result("first", time.Minute))
	took := map[any]time.Duration{}
	tracer := Tracer{Journal: record(t, w, "").Reader}
	err := tracer.Walk(t.Context(), 0, func(_ int64, records []Record) error {
		for _, r := range records {
			if r.Type == Span {
				took[r.Attributes["gen_ai.tool.call.id"]] = r.End.Sub(r.Time)
			}
		}
		return nil
	})
	if err != nil || took["first"] != time.Minute || took["second"] != time.Second {
		t.Errorf("got %v, %v", took, err)
	}
}
