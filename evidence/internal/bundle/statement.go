package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/cijob"
)

const (
	// Version is the format of the predicate, and with it of the whole bundle.
	Version = 1
	// PredicateType names the predicate in the in-toto statement.
	PredicateType = "urn:uah:closure:v1"

	statementType = "https://in-toto.io/Statement/v1"
	// cosignStatementType is what cosign writes when it signs our predicate again.
	cosignStatementType = "https://in-toto.io/Statement/v0.1"
)

// The kinds of evidence.
const (
	KindClosure = "closure"
	KindCheck   = "check"
)

// Predicate is what the signer states. schema/closure-v1.json explains each field.
type Predicate struct {
	Version int `json:"version"`
	Summary
	UAH     string       `json:"uah"`
	Source  tree.Source  `json:"source"`
	Members archive.Sums `json:"members"`
	// CI is what the variables of the signing job said.
	CI cijob.Job `json:"ci,omitzero"`
	// Redacted lists the members from which a secret, a home path or binary content was taken.
	Redacted []string `json:"redacted,omitempty"`
}

// Summary is the part of a predicate that follows from the members, and is worked out again to verify it.
type Summary struct {
	Kind    string        `json:"kind"`
	Time    time.Time     `json:"time"`
	Verdict string        `json:"verdict"`
	Goal    string        `json:"goal,omitempty"`
	Cycle   *Cycle        `json:"cycle,omitempty"`
	Gates   []GateVerdict `json:"gates"`
	Omitted []string      `json:"omitted,omitempty"`
	Staged  bool          `json:"staged,omitempty"`
	Waivers []cue.Waiver  `json:"waivers,omitempty"`
	Hooks   string        `json:"hooks"`
	Calls   Calls         `json:"calls"`
	// Confinement is absent from the statements of release 1.
	Confinement *Confinement `json:"confinement,omitempty"`
	Digests     Digests      `json:"digests"`
	Journal     Stretch      `json:"journal"`
}

// Cycle is who did the work, and who reviewed it.
type Cycle struct {
	ID          string   `json:"id"`
	Previous    string   `json:"previous,omitempty"`
	Workers     []Worker `json:"workers"`
	Reviewer    string   `json:"reviewer,omitempty"`
	Corrections int      `json:"corrections"`
	Amendments  int      `json:"amendments"`
	// Recoveries counts the times that the journal was found damaged, with some of its history lost.
	Recoveries int `json:"recoveries"`
}

// Worker is a name, and the least that any of its steps knew of it.
type Worker struct {
	Name     string `json:"name"`
	Identity string `json:"identity"`
}

// GateVerdict is one gate's verdict, and whether it was measured or reported.
type GateVerdict struct {
	Name     string `json:"name"`
	Verdict  string `json:"verdict"`
	Evidence string `json:"evidence,omitempty"`
}

// Calls counts the tool calls that hooks judged. Unenforced ones are also counted under their outcome.
type Calls struct {
	Allowed    int `json:"allowed"`
	Asked      int `json:"asked"`
	Denied     int `json:"denied"`
	Unenforced int `json:"unenforced"`
}

// Total is how many calls there were.
func (c Calls) Total() int { return c.Allowed + c.Asked + c.Denied }

// Digests are the SHA-256 of the rules, before any redaction, and of each plugin.
type Digests struct {
	Goal     string            `json:"goal,omitempty"`
	Profile  string            `json:"profile"`
	Policies string            `json:"policies"`
	Plugins  map[string]string `json:"plugins,omitempty"`
}

// Stretch is the part of a journal that a bundle holds.
type Stretch struct {
	// After is the event before the first, of which only the hash is known.
	After journal.Head `json:"after"`
	Head  journal.Head `json:"head"`
	// Proof is the event that holds the gates' result.
	Proof int64 `json:"proof"`
	// Redacted counts the events that are given with a scrubbed payload, which the chain does not cover.
	Redacted int `json:"redacted,omitempty"`
}

// Events is how many events the stretch holds.
func (s Stretch) Events() int64 { return s.Head.Seq - s.After.Seq }

type statement struct {
	Type          string          `json:"_type"`
	Subject       []subject       `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// Statement wraps the predicate in an in-toto statement about SHA256SUMS and the git tree.
func (p Predicate) Statement() ([]byte, error) {
	predicate, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return json.Marshal(statement{statementType, []subject{
		{SumsFile, map[string]string{"sha256": digest(p.Members.Text())}},
		{p.Source.Repository, map[string]string{"gitTree": p.Source.Tree}},
	}, PredicateType, predicate})
}

// NewerError is a bundle that only a later uah can judge.
type NewerError int

func (e NewerError) Error() string {
	return fmt.Sprintf("it has format version %d, and this uah knows version %d: upgrade uah", int(e), Version)
}

// parseStatement returns the predicate, and the digest that SHA256SUMS must have.
func parseStatement(encoded []byte) (p *Predicate, sums string, err error) {
	var s statement
	if err := json.Unmarshal(encoded, &s); err != nil || s.Type != statementType && s.Type != cosignStatementType {
		return nil, "", errors.New("it does not hold an in-toto statement")
	}
	if s.PredicateType != PredicateType {
		return nil, "", fmt.Errorf("its predicate type is %q, and this uah knows only %s", s.PredicateType, PredicateType)
	}
	var versioned struct{ Version int }
	if json.Unmarshal(s.Predicate, &versioned) == nil && versioned.Version > Version {
		return nil, "", NewerError(versioned.Version)
	}
	if err := json.Unmarshal(s.Predicate, &p); err != nil {
		return nil, "", fmt.Errorf("its predicate is malformed: %w", err)
	}
	if p == nil || p.Version != Version || p.Members == nil {
		return nil, "", errors.New("its predicate is not that of a uah bundle")
	}
	for _, subject := range s.Subject {
		if id, named := subject.Digest["gitTree"]; named && id != p.Source.Tree {
			return nil, "", fmt.Errorf("its subject is the tree %.12s, but its predicate is about %.12s", id, p.Source.Tree)
		}
		if subject.Name == SumsFile {
			sums = subject.Digest["sha256"]
		}
	}
	return p, sums, nil
}
