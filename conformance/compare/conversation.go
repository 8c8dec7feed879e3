package main

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// conversation stands between a client and its model, scripted or live, and keeps what the client sends.
type conversation struct {
	model http.Handler

	mu       sync.Mutex
	requests []string
}

func (c *conversation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	c.requests = append(c.requests, string(body))
	c.mu.Unlock()
	r.Body = io.NopCloser(bytes.NewReader(body))
	c.model.ServeHTTP(w, r)
}

// heard is all that reached the model.
func (c *conversation) heard() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.requests, "\n")
}

// history is what a session's tool calls came to, as the client told the model.
type history struct {
	// results holds the text of each call's result, and failed counts those that were refused or went wrong.
	results []string
	failed  int
	// sentBack counts the times that the model ended its turn, and was told to go on.
	sentBack int
}

// history reads the request that has the most results, since each repeats those before it.
func (c *conversation) history() (longest history) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, request := range c.requests {
		h := claudeHistory(gjson.Get(request, "messages").Array())
		if input := gjson.Get(request, "input"); input.Exists() {
			h = codexHistory(input.Array())
		}
		if len(h.results)+h.sentBack > len(longest.results)+longest.sentBack {
			longest = h
		}
	}
	return longest
}

func claudeHistory(messages []gjson.Result) (h history) {
	for _, message := range messages {
		if message.Get("role").Str == "assistant" && !message.Get(`content.#(type=="tool_use")`).Exists() {
			h.sentBack++
		}
		for _, result := range message.Get(`content.#(type=="tool_result")#`).Array() {
			h.results = append(h.results, result.Get("content").String())
			if result.Get("is_error").Bool() {
				h.failed++
			}
		}
	}
	return h
}

// Codex marks no result as an error. One that went well starts with lines that say so.
var codexSuccess = regexp.MustCompile(`\A(?:[\w ]+: .*\n)*(?:Process exited with code 0|Exit code: 0|Process running)\b`)

func codexHistory(items []gjson.Result) (h history) {
	for i, item := range items {
		if i > 0 && items[i-1].Get("role").Str == "assistant" && item.Get("role").Exists() && item.Get("role").Str != "assistant" {
			h.sentBack++
		}
		if strings.HasSuffix(item.Get("type").Str, "_call_output") {
			output := item.Get("output").String()
			h.results = append(h.results, output)
			if !codexSuccess.MatchString(output) {
				h.failed++
			}
		}
	}
	return h
}
