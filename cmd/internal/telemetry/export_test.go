package telemetry

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func worktreeWith(t *testing.T, kind string, payloads ...any) *engine.Worktree {
	dir := t.TempDir()
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Fatal(err)
	}
	w, err := engine.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	record(t, w, kind, payloads...)
	return w
}

func record(t *testing.T, w *engine.Worktree, kind string, payloads ...any) *journal.Journal {
	j, err := w.Journal(t.Context())
	if err == nil {
		err = j.Update(t.Context(), journal.Crash, func(tx *journal.Tx) (err error) {
			for i := 0; i < len(payloads) && err == nil; i++ {
				_, err = tx.Append(t.Context(), kind, "request", payloads[i])
			}
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// collect answers each request for spans with the next status, and then with 200.
func collect(t *testing.T, statuses ...int) (url string, spans *[]gjson.Result, header *http.Header) {
	spans, header = &[]gjson.Result{}, &http.Header{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if *header = r.Header; r.URL.Path == "/v1/traces" && len(statuses) > 0 {
			status := statuses[0]
			if statuses = statuses[1:]; status != http.StatusOK {
				w.Header().Set("Location", "/login")
				w.WriteHeader(status)
				return
			}
		}
		*spans = append(*spans, gjson.GetBytes(body, "resourceSpans.0.scopeSpans.0.spans").Array()...)
	}))
	t.Cleanup(server.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	return server.URL, spans, header
}

func TestAnExportGoesOnWhereTheCollectorFailed(t *testing.T) {
	calls := make([]any, 3*batchRecords+7)
	for i := range calls {
		calls[i] = journal.Call{Request: "request"}
	}
	url, spans, _ := collect(t, http.StatusOK, http.StatusServiceUnavailable, http.StatusFound, http.StatusOK, http.StatusUnauthorized)
	export := Export{Worktree: worktreeWith(t, journal.KindCall, calls...), Endpoints: Endpoints{Flag: url}}
	for attempt := range 5 {
		if _, err := export.Run(t.Context()); (err != nil) != (attempt < 3) {
			t.Errorf("attempt %d: %v", attempt, err)
		}
	}
	ids := map[string]bool{}
	for _, span := range *spans {
		ids[span.Get("spanId").Str] = true
	}
	if len(*spans) != len(calls) || len(ids) != len(calls) {
		t.Errorf("%d calls gave %d spans with %d ids", len(calls), len(*spans), len(ids))
	}
}

func TestOnlyTheUsersOwnEndpointGetsTheirHeaders(t *testing.T) {
	url, _, header := collect(t)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=a%20b, x-other=c")
	w := worktreeWith(t, journal.KindCall, journal.Call{})
	for endpoints, want := range map[Endpoints]string{{Flag: url}: "a b", {Profile: url}: ""} {
		if _, err := (Export{Worktree: w, Endpoints: endpoints, All: true}).Run(t.Context()); err != nil || header.Get("X-Team") != want {
			t.Errorf("%+v: got %v, %v", endpoints, header, err)
		}
	}
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "Bearer hidden")
	if _, err := (Export{Worktree: w, Endpoints: Endpoints{Flag: url}}).Run(t.Context()); err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %v", err)
	}
}

func TestTheContinuousExportWaitsForARunningCall(t *testing.T) {
	url, spans, _ := collect(t)
	began := time.Now()
	w := worktreeWith(t, journal.KindCall, map[string]any{"time": began, "request": "request", "outcome": "allow"})
	export := Export{Worktree: w, Endpoints: Endpoints{Flag: url}, patience: time.Hour}
	if _, err := export.Run(t.Context()); err != nil || len(*spans) != 0 {
		t.Fatalf("got %v, %v", *spans, err)
	}
	record(t, w, journal.KindResult, map[string]any{"time": began.Add(time.Second), "failed": true})
	if _, err := export.Run(t.Context()); err != nil || len(*spans) != 1 {
		t.Fatalf("got %v, %v", *spans, err)
	}
	if span := (*spans)[0]; span.Get("endTimeUnixNano").Int()-span.Get("startTimeUnixNano").Int() != 1e9 || span.Get("status.code").Int() != 2 {
		t.Errorf("got %v", span)
	}
}

func TestUsageThatWasNotReportedIsMissing(t *testing.T) {
	turn := func(worker string, usage journal.Usage) journal.Turn {
		return journal.Turn{Stamp: journal.Stamp{Worker: worker}, Usage: usage}
	}
	w := worktreeWith(t, journal.KindTurn, turn("a", journal.Usage{InputTokens: new(5.0)}), turn("a", journal.Usage{InputTokens: new(2.0)}), turn("b", journal.Usage{}))
	stats, err := Count(t.Context(), record(t, w, "").Reader, "", time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	named := map[string]*Figure{}
	for _, figure := range stats.Figures {
		named[figure.Name] = figure
	}
	if tokens := named["input tokens"]; *tokens.Total != 7 || len(tokens.Workers) != 1 || named["turns without input tokens"].Workers["b"] != 1 || named["cost"].Total != nil {
		t.Errorf("got %+v and %+v", tokens, named["cost"])
	}
}
