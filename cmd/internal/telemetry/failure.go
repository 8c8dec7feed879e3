package telemetry

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxPause bounds the wait that a collector can ask for, so that a wrong header cannot end the export for good.
const maxPause = 24 * time.Hour

// refusal is a collector's no. Any other failure to send, such as a lost connection, leaves the batch to be sent again.
type refusal struct {
	why string
	// final is true when OTLP forbids sending the batch again.
	final bool
	// pause is how long the collector asks to be left alone.
	pause time.Duration
}

func (r refusal) Error() string { return r.why }

// httpRefusal reads an answer that is not a success. message is what its body says, if anything.
func httpRefusal(reply *http.Response, message string) refusal {
	r := refusal{why: "it answered " + reply.Status}
	if message != "" {
		r.why += fmt.Sprintf(": %.500s", message)
	}
	switch reply.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		r.pause = retryAfter(reply.Header.Get("Retry-After"))
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		// These are about the sender and not the batch, which waits for better credentials.
	default:
		r.final = reply.StatusCode >= http.StatusBadRequest
	}
	return r
}

// retryAfter reads a number of seconds, or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxPause)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), maxPause)
	}
	return 0
}

// grpcRefusal follows the table of status codes in OTLP's specification.
func grpcRefusal(answer *status.Status) refusal {
	r := refusal{why: fmt.Sprintf("%s: %.500s", answer.Code(), answer.Message())}
	recovers := false
	for _, detail := range answer.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			recovers, r.pause = true, min(retry.GetRetryDelay().AsDuration(), maxPause)
		}
	}
	switch answer.Code() {
	case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
	case codes.Unauthenticated, codes.PermissionDenied:
		// As over HTTP, the batch waits for better credentials.
	case codes.ResourceExhausted:
		r.final = !recovers
	default:
		r.final = true
	}
	return r
}
