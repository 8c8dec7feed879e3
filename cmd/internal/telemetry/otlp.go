package telemetry

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	collectlogs "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	collecttrace "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// signal is one of OTLP's services. The SDK is not used, because it makes up
// its own ids and does not say which records a collector has taken.
type signal struct {
	// name is in the signal's URL and variables, and takes is its type of record.
	name, takes string
	method      string
	request     func(*resource.Resource, []Record) proto.Message
	// response returns an empty one, and how to read from it what the collector will never take.
	response func() (proto.Message, func() (int64, string))
}

var signals = []signal{
	{"traces", Span, "/opentelemetry.proto.collector.trace.v1.TraceService/Export", traceRequest, func() (proto.Message, func() (int64, string)) {
		r := &collecttrace.ExportTraceServiceResponse{}
		return r, func() (int64, string) {
			return r.GetPartialSuccess().GetRejectedSpans(), r.GetPartialSuccess().GetErrorMessage()
		}
	}},
	{"logs", Log, "/opentelemetry.proto.collector.logs.v1.LogsService/Export", logsRequest, func() (proto.Message, func() (int64, string)) {
		r := &collectlogs.ExportLogsServiceResponse{}
		return r, func() (int64, string) {
			return r.GetPartialSuccess().GetRejectedLogRecords(), r.GetPartialSuccess().GetErrorMessage()
		}
	}},
}

const sampled = 1

func traceRequest(from *resource.Resource, records []Record) proto.Message {
	scope := &trace.ScopeSpans{Scope: &common.InstrumentationScope{Name: "uah"}}
	for _, r := range records {
		span := &trace.Span{
			TraceId: unhex(r.Trace), SpanId: unhex(r.Span), ParentSpanId: unhex(r.Parent), Flags: sampled,
			Name: r.Name, Kind: trace.Span_SPAN_KIND_INTERNAL, Attributes: r.keyValues(),
			StartTimeUnixNano: uint64(r.Time.UnixNano()), EndTimeUnixNano: uint64(r.End.UnixNano()),
		}
		if why, failed := r.Attributes[failure].(string); failed {
			span.Status = &trace.Status{Code: trace.Status_STATUS_CODE_ERROR, Message: why}
		}
		scope.Spans = append(scope.Spans, span)
	}
	return &collecttrace.ExportTraceServiceRequest{ResourceSpans: []*trace.ResourceSpans{{Resource: from, ScopeSpans: []*trace.ScopeSpans{scope}}}}
}

func logsRequest(from *resource.Resource, records []Record) proto.Message {
	scope := &logs.ScopeLogs{Scope: &common.InstrumentationScope{Name: "uah"}}
	for _, r := range records {
		scope.LogRecords = append(scope.LogRecords, &logs.LogRecord{
			TraceId: unhex(r.Trace), SpanId: unhex(r.Span), Flags: sampled, EventName: r.Name, Body: anyValue(r.Body), Attributes: r.keyValues(),
			TimeUnixNano: uint64(r.Time.UnixNano()), ObservedTimeUnixNano: uint64(r.Time.UnixNano()),
			SeverityText: r.Severity, SeverityNumber: logs.SeverityNumber(logs.SeverityNumber_value["SEVERITY_NUMBER_"+r.Severity]),
		})
	}
	return &collectlogs.ExportLogsServiceRequest{ResourceLogs: []*logs.ResourceLogs{{Resource: from, ScopeLogs: []*logs.ScopeLogs{scope}}}}
}

func (r Record) keyValues() []*common.KeyValue {
	return r.Attributes.with(attributes{"uah.event": r.Event}).keyValues()
}

func (a attributes) keyValues() (list []*common.KeyValue) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		list = append(list, &common.KeyValue{Key: key, Value: anyValue(a[key])})
	}
	return list
}

func anyValue(value any) *common.AnyValue {
	switch value := value.(type) {
	case bool:
		return &common.AnyValue{Value: &common.AnyValue_BoolValue{BoolValue: value}}
	case int64:
		return &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: value}}
	case float64:
		return &common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: value}}
	case []string:
		array := &common.ArrayValue{}
		for _, member := range value {
			array.Values = append(array.Values, anyValue(member))
		}
		return &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: array}}
	}
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: fmt.Sprint(value)}}
}

func unhex(id string) []byte {
	raw, _ := hex.DecodeString(id) // made by traceID or spanID
	return raw
}
