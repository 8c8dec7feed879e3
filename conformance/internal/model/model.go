// Package model is a scripted language model on loopback. It speaks enough of four
// providers' protocols for their real clients to run offline.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
)

// Step is one reply of the model. The zero value ends the turn.
type Step struct {
	// Shell runs a command, and Write creates the file at that absolute path with Text in it.
	Shell, Write string
	// Read shows the file at that absolute path. Only Claude Code and Codex are scripted to.
	Read string
	// Delegate starts a subagent with that prompt.
	Delegate string
	// Text alone is an answer, which ends the turn.
	Text string
	// Quota answers as the provider does when an account is spent.
	Quota bool
	// Before runs once the client has asked for this step, which is after the last step's tool has finished.
	Before func()
}

// Script holds the steps for each cue. A request gets the next step of the first cue in it that has any left.
type Script map[string][]Step

// Server is one model, for one client.
type Server struct {
	URL string

	mu       sync.Mutex
	script   Script
	requests []string
}

// New returns a model for the caller to serve.
func New(script Script) *Server { return &Server{script: script} }

// Start serves the script until the test ends.
func Start(t *testing.T, script Script) *Server {
	s := New(script)
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		if server.Close(); t.Failed() && len(s.requests) > 0 {
			t.Logf("the model's last request was kept in %s", keep(s.requests[len(s.requests)-1]))
		}
	})
	s.URL = server.URL
	return s
}

func keep(request string) string {
	file, err := os.CreateTemp("", "uah-request-*.json")
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	fmt.Fprint(file, request)
	return file.Name()
}

// Heard reports whether a client has sent text to the model.
func (s *Server) Heard(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(strings.Join(s.requests, "\n"), text)
}

// Unplayed counts the steps that no client asked for.
func (s *Server) Unplayed() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, steps := range s.script {
		n += len(steps)
	}
	return n
}

// Replies counts the requests that offered tools.
func (s *Server) Replies() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.requests {
		if offersTools(request) {
			n++
		}
	}
	return n
}

func offersTools(request string) bool { return strings.Contains(request, `"tools":[{`) }

// next spends no step on a request that offers no tools: clients make those for titles and routing.
func (s *Server) next(body []byte) (step Step, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, string(body))
	chosen, first := "", len(body)
	for cue, steps := range s.script {
		if at := strings.Index(string(body), cue); len(steps) > 0 && offersTools(string(body)) && at >= 0 && at < first {
			chosen, first = cue, at
		}
	}
	if first < len(body) {
		step, s.script[chosen] = s.script[chosen][0], s.script[chosen][1:]
	}
	if step.Text == "" {
		step.Text = "Done."
	}
	return step, fmt.Sprint("call_", len(s.requests))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for suffix, speak := range protocols {
		if !strings.HasSuffix(r.URL.Path, suffix) || r.Method != http.MethodPost {
			continue
		}
		body, _ := io.ReadAll(r.Body)
		step, id := s.next(body)
		if step.Before != nil {
			step.Before()
		}
		speak(reply{w, id, string(body)}, step)
		return
	}
	http.NotFound(w, r)
}

type object = map[string]any

type reply struct {
	http.ResponseWriter
	id, request string
}

func encode(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func (r reply) stream(events ...object) {
	r.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(r, "event: %s\n", name)
		}
		fmt.Fprintf(r, "data: %s\n\n", encode(event))
	}
}

func (r reply) refuse(status int, body object) {
	r.Header().Set("Content-Type", "application/json")
	r.WriteHeader(status)
	fmt.Fprint(r, encode(body))
}
