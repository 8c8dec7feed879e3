// Package telemetry reads the journal as traces, log records and figures, and sends the first two to a collector.
package telemetry

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"time"
)

// The types of record.
const (
	Span = "span"
	Log  = "log"
)

// Record is a span or a log record, and a line of "uah trace export".
type Record struct {
	Version int    `json:"version"`
	Type    string `json:"type"`
	// Event is the journal's event that it comes from.
	Event int64  `json:"event"`
	Name  string `json:"name"`
	Trace string `json:"trace_id"`
	// Span is a span's own id, or that of the span which a log record is about.
	Span   string `json:"span_id,omitempty"`
	Parent string `json:"parent_span_id,omitempty"`
	// Time is when a span starts.
	Time time.Time `json:"time"`
	End  time.Time `json:"end,omitzero"`
	// Severity is INFO, WARN or ERROR.
	Severity   string     `json:"severity,omitempty"`
	Body       string     `json:"body,omitempty"`
	Attributes attributes `json:"attributes"`
}

// attributes hold text, numbers, booleans and lists of text.
type attributes map[string]any

// failure is the attribute that marks a span as failed.
const failure = "error.type"

// with adds to a copy, and leaves out what is not known.
func (a attributes) with(more attributes) attributes {
	all := attributes{}
	maps.Copy(all, a)
	maps.Copy(all, more)
	maps.DeleteFunc(all, func(_ string, value any) bool {
		list, isList := value.([]string)
		return value == nil || value == "" || isList && len(list) == 0
	})
	return all
}

// Ids are digests of what they stand for, so that exporting an event again gives the same ones.
func traceID(parts ...any) string { return id(16, "trace", parts) }
func spanID(parts ...any) string  { return id(8, "span", parts) }

func id(size int, of string, parts []any) string {
	sum := sha256.Sum256(fmt.Appendln([]byte(of), parts...))
	return hex.EncodeToString(sum[:size])
}
