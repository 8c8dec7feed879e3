package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	attempts = 3
	// firstRetry is the wait after one failure. It is five times as long after the second.
	firstRetry = time.Second
	// maxRetryAfter is the longest wait that a receiver can ask for.
	maxRetryAfter = time.Minute
)

// post tries again while the receiver is out of reach or busy. A test is tried once, since a person waits for it.
func (d Destination) post(ctx context.Context, m message) error {
	for attempt, wait := 1, firstRetry; ; attempt, wait = attempt+1, 5*wait {
		err := d.postOnce(ctx, m)
		busy, mayPass := errors.AsType[passing](err)
		if !mayPass || attempt == attempts || m.topic == test || busy.retryAfter > maxRetryAfter {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(max(wait, busy.retryAfter)):
		}
	}
}

// passing is a failure that another attempt may not meet.
type passing struct {
	error
	retryAfter time.Duration
}

func (d Destination) postOnce(ctx context.Context, m message) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := d.request(ctx, m)
	if err != nil {
		return err
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return passing{error: unreached(err)}
	}
	defer reply.Body.Close()
	// The answer's own words are left out, since they may repeat the address.
	answered := fmt.Errorf("the receiver answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch class := reply.StatusCode / 100; {
	case class == 2:
		return nil
	case class == 3:
		return fmt.Errorf("%w, and uah follows no redirect", answered)
	case class == 5, reply.StatusCode == http.StatusTooManyRequests:
		wait, _ := time.ParseDuration(reply.Header.Get("Retry-After") + "s") // with none, uah's own wait holds
		return passing{answered, wait}
	}
	return answered
}

// unreached words a network's error afresh, because even a webhook's host may be its secret.
func unreached(err error) error {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the receiver did not answer within %v", timeout)
	case unknownHost:
		return errors.New("the receiver's host was not found")
	case untrusted:
		return errors.New("the receiver's certificate is not trusted")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the receiver refused the connection")
	}
	return errors.New("the connection to the receiver failed")
}

func (d Destination) request(ctx context.Context, m message) (*http.Request, error) {
	address, err := d.address()
	if err != nil {
		return nil, err
	}
	var payload any = m
	if d.To == "slack" {
		payload = slackMessage(m)
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("%s does not hold a URL", d.URL)
	}
	request.Header.Set("Content-Type", "application/json")
	if d.To == "slack" {
		return request, nil
	}
	keys, err := d.signingKeys()
	sign(request.Header, keys, m.id, time.Now(), body)
	return request, err
}

// sign adds the headers of Standard Webhooks, with a symmetric signature for each key.
func sign(header http.Header, keys [][]byte, id string, now time.Time, body []byte) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	var signatures []string
	for _, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write(append([]byte(id+"."+timestamp+"."), body...))
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", strings.Join(signatures, " "))
}

// slackMessage switches off all that Slack would make of the text by itself.
func slackMessage(m message) map[string]any {
	return map[string]any{
		"text":   escapeMarkup(m.Data.Title + "\n" + m.Data.Text),
		"mrkdwn": false, "parse": "none", "link_names": false, "unfurl_links": false, "unfurl_media": false,
	}
}

// escapeMarkup escapes the three characters that Slack and desktops reserve. Slack would show any other entity as it is.
func escapeMarkup(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
