package telemetry

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"

	rpc "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	grpcgzip "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const maxResponse = 1 << 20

// send makes one request. It does not try again, because the cursor does.
func (c *collector) send(ctx context.Context, request, response proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if c.protocol == "grpc" {
		return c.invoke(ctx, request, response)
	}
	return c.post(ctx, request, response)
}

func (c *collector) invoke(ctx context.Context, request, response proto.Message) error {
	transport := credentials.NewTLS(c.tls)
	if c.url.Scheme == "http" {
		transport = insecure.NewCredentials()
	}
	conn, err := grpc.NewClient(c.url.Host, grpc.WithTransportCredentials(transport))
	if err != nil {
		return err
	}
	defer conn.Close()
	var options []grpc.CallOption
	if c.gzip {
		options = append(options, grpc.UseCompressor(grpcgzip.Name))
	}
	err = conn.Invoke(metadata.NewOutgoingContext(ctx, metadata.New(c.headers)), c.method, request, response, options...)
	if answer, ok := status.FromError(err); ok && err != nil {
		return grpcRefusal(answer)
	}
	return err
}

func (c *collector) post(ctx context.Context, request, response proto.Message) error {
	mediaType, encode, decode := "application/x-protobuf", proto.Marshal, proto.Unmarshal
	if c.protocol == "http/json" {
		mediaType, encode, decode = "application/json", encodeJSON, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal
	}
	body, err := encode(request)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {mediaType}}
	if c.gzip {
		body, header["Content-Encoding"] = compress(body), []string{"gzip"}
	}
	for name, value := range c.headers {
		header.Set(name, value)
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	post.Header = header
	client := http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.tls, DisableKeepAlives: true},
		// A redirect to a login page would end in a 200 that took nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	reply, err := client.Do(post)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // without the URL, whose query may hold a token
	} else if err != nil {
		return err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(reply.Body, maxResponse))
	if reply.StatusCode/100 != 2 {
		var explanation rpc.Status
		_ = decode(answer, &explanation) // a proxy's page explains nothing
		return httpRefusal(reply, explanation.GetMessage())
	}
	if err != nil {
		return err
	}
	_ = decode(answer, response) // the status is the acknowledgement, and some collectors send no body
	return nil
}

func compress(body []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(body) // a buffer cannot fail
	w.Close()
	return packed.Bytes()
}

// encodeJSON departs from protobuf's JSON where OTLP does: enums are numbers, and ids are hexadecimal.
func encodeJSON(request proto.Message) ([]byte, error) {
	ids := regexp.MustCompile(`"(traceId|spanId|parentSpanId)":\s*"([^"]*)"`)
	text, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(request)
	return ids.ReplaceAllFunc(text, func(field []byte) []byte {
		parts := ids.FindSubmatch(field)
		raw, _ := base64.StdEncoding.DecodeString(string(parts[2])) // protojson wrote it
		return fmt.Appendf(nil, `"%s":"%x"`, parts[1], raw)
	}), err
}
