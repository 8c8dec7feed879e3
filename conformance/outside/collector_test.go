//go:build conformance

package outside

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

const collectorConfig = `
receivers: {otlp: {protocols: {http: {endpoint: %q}, grpc: {endpoint: %q}}}}
exporters: {otlp_http: {endpoint: %q, encoding: json, compression: none, sending_queue: {enabled: false}}}
service:
  pipelines:
    traces: {receivers: [otlp], exporters: [otlp_http]}
    logs: {receivers: [otlp], exporters: [otlp_http]}
`

// backend keeps what the Collector passes on, as "SERVICE: NAME" by the record's ids.
type backend struct {
	mu   sync.Mutex
	seen map[string][]string
	// lines holds each request whole, as OTLP's JSON.
	lines []byte
}

func (b *backend) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(append(b.lines, body...), '\n')
	for _, from := range gjson.GetBytes(body, "[resourceSpans,resourceLogs].@flatten").Array() {
		service := from.Get(`resource.attributes.#(key=="service.name").value.stringValue`).Str
		for _, record := range from.Get("[scopeSpans.0.spans,scopeLogs.0.logRecords].@flatten").Array() {
			b.seen[service] = append(b.seen[service], identify(record, "traceId", "spanId", "parentSpanId", "name", "body.stringValue"))
		}
	}
}

func (b *backend) from(service string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Sorted(slices.Values(b.seen[service]))
}

func identify(record gjson.Result, fields ...string) (id string) {
	for _, field := range fields {
		id += record.Get(field).Str
	}
	return strings.Replace(id, "uah.decision", "", 1)
}

func freeAddress(t *testing.T) string {
	port, err := harness.ReservePort()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", port)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that " + what)
		}
	}
}

func startCollector(t *testing.T, httpAddress, grpcAddress string) *backend {
	b := &backend{seen: map[string][]string{}}
	next := httptest.NewServer(b)
	t.Cleanup(next.Close)
	config := filepath.Join(t.TempDir(), "collector.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, collectorConfig, httpAddress, grpcAddress, next.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	collector := exec.Command("otel-collector", "--config", config)
	collector.Env, collector.Stderr = []string{}, t.Output()
	if err := collector.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = collector.Process.Kill(), collector.Wait() })
	eventually(t, "the Collector listens", func() bool {
		conn, err := net.Dial("tcp", httpAddress)
		return err == nil && conn.Close() == nil
	})
	return b
}

func TestTheCollectorGetsEveryRecordOnce(t *testing.T) {
	t.Parallel()
	httpAddress, grpcAddress := freeAddress(t), freeAddress(t)
	d := newBareDesk(t, map[string]string{
		".gitignore":    "/.uah/goal.cue\n",
		".uah/goal.cue": `id: "greet", outcome: "It greets.", acceptance: [{id: "green", gate: "tests"}]`,
		".uah/profile.cue": fmt.Sprintf(`extends: "minimal", telemetry: {continuous: true, endpoint: "http://%s"}
			gates: {tests: {plugin: "command", command: ["true"]}, secrets: enabled: false, licence: enabled: false}`, httpAddress),
	})
	const refusedCall = `echo '{"version": 1, "event": "pre_tool", "call": {"tool": "rm", "kind": "delete", "paths": [".agentic-cycle"]}}' | `
	d.must("sh", "-c", `git add -A && git commit -qm Start && uah cycle start --worker w && { `+refusedCall+`uah hook universal; true; } &&
		uah cycle advance --worker w --note Done. && uah cycle advance --worker w && uah cycle close --worker w`)
	if _, said, err := d.run("", "uah", "trace", "export", "--format", "otlp"); err == nil || !strings.Contains(said, "connection refused") {
		t.Fatalf("with the Collector down: %v\n%s", err, said)
	}
	if said := d.must("uah", "log", "prune", "--before", "0s", "--apply"); !strings.Contains(said, "has not received them") {
		t.Errorf("a prune did not wait for the Collector: %s", said)
	}
	expect := func() (want []string) {
		for line := range strings.Lines(d.must("uah", "trace", "export")) {
			want = append(want, identify(gjson.Parse(line), "trace_id", "span_id", "parent_span_id", "name", "body"))
		}
		return slices.Sorted(slices.Values(want))
	}
	got := startCollector(t, httpAddress, grpcAddress)
	ways := map[string][]string{
		"http/protobuf": {"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + httpAddress, "OTEL_EXPORTER_OTLP_COMPRESSION=gzip"},
		"http/json":     {"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + strings.Replace(httpAddress, "127.0.0.1", "localhost", 1)},
		"grpc":          {"OTEL_EXPORTER_OTLP_ENDPOINT=" + grpcAddress, "OTEL_EXPORTER_OTLP_INSECURE=true", "OTEL_EXPORTER_OTLP_COMPRESSION=gzip"},
	}
	for _, protocol := range slices.Sorted(maps.Keys(ways)) {
		for range 2 {
			d.must(append(ways[protocol], "OTEL_SERVICE_NAME="+protocol, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "uah", "trace", "export", "--format", "otlp")...)
		}
		if want := expect(); len(want) < 10 || !slices.Equal(got.from(protocol), want) {
			t.Errorf("over %s it got\n%q\nand not\n%q", protocol, got.from(protocol), want)
		}
	}

	// The hook server sends what is new, from the same cursor.
	d.must("sh", "-c", refusedCall+"uah-hook universal; true")
	eventually(t, "the server exports the new call", func() bool { return len(got.from("uah")) == 2 })
}
