// Package grants holds the two files that carry an approval between machines: the request and its grant.
package grants

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The values of a file's "uah" field.
const (
	requestFile = "request"
	grantFile   = "grant"
)

const (
	formatVersion = 1
	// MaxBytes bounds a request or a grant as it is read. One is written at half of that at most, so it still fits as UTF-16.
	MaxBytes = 4 << 20
	// MaxRollback bounds the note on how to undo what is approved.
	MaxRollback = 4 << 10
	// A nonce is what [crypto/rand.Text] gives.
	nonceLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	minNonce     = 26
	maxNonce     = 64
)

// header says which of the two files this is.
type header struct {
	File    string `json:"uah"`
	Version int    `json:"version"`
}

// Request is all that an approver is shown, and what ties it to one call in one worktree.
type Request struct {
	header
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Worktree string    `json:"worktree"`
	Cycle    string    `json:"cycle"`
	Asker    string    `json:"asker"`
	Asked    time.Time `json:"asked"`
	// Summary is the journal's line. It is empty where the journal holds all of Text.
	Summary string   `json:"summary"`
	Text    string   `json:"text"`
	Reasons []Reason `json:"reasons"`
	// TTL is how many seconds a grant lasts.
	TTL float64 `json:"ttl_seconds"`
	// Digest names the call, and Repository the worktree's place.
	Digest     string `json:"digest"`
	Repository string `json:"repository"`
	// Event is the hash of the journal's event that asked. Another clone has no such event, even at the same path.
	Event string `json:"event"`
	// SHA256 covers every other field. A grant signs it.
	SHA256 string `json:"sha256"`
}

// Reason is why a request needs a person, or several.
type Reason struct {
	Rule      string `json:"rule"`
	Message   string `json:"message"`
	Approvers int    `json:"approvers,omitempty"`
}

// Sealed returns the request with its format and its digest filled in.
func (r Request) Sealed() Request {
	r.header, r.SHA256 = header{requestFile, formatVersion}, ""
	// Reading it back first makes the digest that of the text as a reader gets it, whatever bytes it held.
	var back Request
	encoded, _ := json.Marshal(r) // only text, numbers and a time that came from JSON
	_ = json.Unmarshal(encoded, &back)
	encoded, _ = json.Marshal(back)
	back.SHA256 = fmt.Sprintf("%x", sha256.Sum256(encoded))
	return back
}

// Line is the request's text in the journal, which a grant repeats.
func (r Request) Line() string { return cmp.Or(r.Summary, r.Text) }

// Life is how long a grant of the request lasts.
func (r Request) Life() time.Duration { return time.Duration(r.TTL * float64(time.Second)) }

// Encode writes the request's file.
func (r Request) Encode() ([]byte, error) {
	encoded := encode(r)
	if len(encoded) > MaxBytes/2 {
		return nil, fmt.Errorf("request %s is larger than the limit of %d MiB, so it cannot be exported\nnext: uah approve %[1]s", r.ID, MaxBytes/2>>20)
	}
	return encoded, nil
}

// ReadRequest reads a request's file, as an editor, a mail or a chat may have left it.
func ReadRequest(data []byte) (Request, error) {
	lines, err := documentLines(data, requestFile)
	if err != nil {
		return Request{}, err
	}
	// A line is wrapped either anywhere, or in place of a space. The digest tells which.
	r, err := decodeRequest(strings.Join(lines, ""))
	if err != nil {
		if byWords, other := decodeRequest(strings.Join(trimmed(lines), " ")); other == nil {
			return byWords, nil
		}
	}
	return r, err
}

func decodeRequest(text string) (Request, error) {
	var r Request
	if err := decode(text, requestFile, &r); err != nil {
		return Request{}, err
	}
	r.Asked = r.Asked.UTC() // a tool that rewrites JSON may give the same moment in its own zone
	if sealed := r.Sealed(); sealed.SHA256 != r.SHA256 || r.SHA256 == "" {
		return Request{}, errors.New("it is not as it was exported: it was edited, or a mail or chat program reworded it" + sendAsFile)
	}
	return r, nil
}

// Grant is an approver's answer. What it leaves out of the signed message, the worktree takes from its own journal.
type Grant struct {
	header
	// Request, Event and Shown are the request's ID, Event and SHA256.
	Request   string    `json:"request"`
	Event     string    `json:"event"`
	Shown     string    `json:"shown"`
	Issued    time.Time `json:"issued"`
	Expires   time.Time `json:"expires"`
	Rollback  string    `json:"rollback"`
	Nonce     string    `json:"nonce"`
	Key       string    `json:"key"`
	Signature []byte    `json:"signature"`
}

// Encode writes the grant's file. No value in it holds a space, so its lines can be wrapped anywhere.
func (g Grant) Encode() []byte {
	g.header = header{grantFile, formatVersion}
	var out []byte
	for line := range bytes.Lines(encode(g)) {
		name, value, isField := bytes.Cut(line, []byte(": "))
		if out = append(out, name...); isField {
			out = append(append(out, ": "...), bytes.ReplaceAll(value, []byte(" "), []byte(`\u0020`))...)
		}
	}
	return out
}

// ReadGrant reads a grant's file, as an editor, a mail or a chat may have left it. It checks no signature.
func ReadGrant(data []byte) (Grant, error) {
	lines, err := documentLines(data, grantFile)
	if err != nil {
		return Grant{}, err
	}
	var g Grant
	if err := decode(strings.Join(trimmed(lines), ""), grantFile, &g); err != nil {
		return Grant{}, err
	}
	g.Issued, g.Expires = g.Issued.UTC(), g.Expires.UTC()
	for _, field := range []struct {
		name  string
		sound bool
	}{
		// A refusal repeats the id in a command to paste.
		{"request", g.Request != "" && strings.Trim(g.Request, "0123456789abcdef") == ""},
		{"event", g.Event != ""}, {"shown", g.Shown != ""},
		{"issued", inRange(g.Issued)}, {"expires", inRange(g.Expires)}, {"rollback", len(g.Rollback) <= MaxRollback},
		{"nonce", len(g.Nonce) >= minNonce && len(g.Nonce) <= maxNonce && strings.Trim(g.Nonce, nonceLetters) == ""},
		{"key", g.Key != ""}, {"signature", len(g.Signature) > 0},
	} {
		if !field.sound {
			return Grant{}, fmt.Errorf("its field %q is missing or damaged"+sendAsFile, field.name)
		}
	}
	return g, nil
}

// inRange is false for a time that Rego, which counts nanoseconds, could not compare.
func inRange(t time.Time) bool { return time.Unix(0, t.UnixNano()).Equal(t) }

// Person is who holds the key with this name. The keys "ana/laptop" and "Ana/token" are both ana's.
func Person(keyName string) string {
	person, _, _ := strings.Cut(keyName, "/")
	return strings.ToLower(strings.TrimSpace(person))
}
