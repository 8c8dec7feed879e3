// Package policies holds uah's Rego, and is the one package that calls OPA.
//
// A question has a subject, such as "tool" or "gate". The built-in rules answer
// it in data.uah.builtin.SUBJECT.decision. A team's rules, in package
// uah.SUBJECT, can add to the sets deny, ask and warn.
package policies

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/internal/own"
)

const (
	setVersion = 1
	// decisionTimeout is far above any honest rule, and below every hook's deadline.
	decisionTimeout = 5 * time.Second
)

// Set is the layers that govern a piece of work. It is safe for concurrent use.
type Set struct {
	layers  []Layer
	encoded []byte
	digest  string

	mu sync.Mutex
	// Rules are compiled per subject on first use, so a command pays only for what it asks.
	queries map[string][]query
	teams   map[int]*compiled
}

type storedSet struct {
	Version int     `json:"version"`
	Layers  []Layer `json:"layers"`
}

// New returns the built-in rules with the given layers added.
func New(layers ...Layer) *Set {
	all := []Layer{Builtin()}
	for _, layer := range layers {
		if len(layer.Files) > 0 {
			all = append(all, layer)
		}
	}
	encoded, _ := json.Marshal(storedSet{setVersion, all}) // only strings
	return newSet(all, encoded)
}

// Open reads a set that [Set.Bytes] wrote. It decides with the built-in rules of
// that time, not with this program's.
func Open(encoded []byte) (*Set, error) {
	var stored storedSet
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return nil, fmt.Errorf("read stored policies: %w", err)
	}
	if stored.Version != setVersion {
		return nil, fmt.Errorf("stored policies have format version %d, and this uah knows version %d", stored.Version, setVersion)
	}
	if len(stored.Layers) == 0 || stored.Layers[0].Name != builtinLayer {
		return nil, errors.New("stored policies lack the built-in rules")
	}
	return newSet(stored.Layers, encoded), nil
}

func newSet(layers []Layer, encoded []byte) *Set {
	digest := sha256.Sum256(encoded)
	return &Set{
		layers: layers, encoded: encoded, digest: hex.EncodeToString(digest[:]),
		queries: map[string][]query{}, teams: map[int]*compiled{},
	}
}

// Bytes returns the set's stored form. The caller must not change it.
func (s *Set) Bytes() []byte { return s.encoded }

// Digest is the SHA-256 of [Set.Bytes], in hexadecimal.
func (s *Set) Digest() string { return s.digest }

// Layers returns the set's layers, the built-in one first. The caller must not change them.
func (s *Set) Layers() []Layer { return s.layers }

// Decide puts a question to every layer. Rego sees input exactly as the record
// stores it. On an error the record's decision denies.
func (s *Set) Decide(ctx context.Context, subject string, input any) (Record, error) {
	record := Record{Subject: subject, Rules: s.digest}
	var err error
	if record.Input, err = json.Marshal(input); err != nil {
		return record, fmt.Errorf("encode the input of the %s policies: %w", subject, err)
	}
	term, err := inputTerm(gjson.ParseBytes(record.Input))
	if err != nil {
		return record, fmt.Errorf("read the input of the %s policies: %w", subject, err)
	}
	parsed := term.Value
	queries, err := s.prepare(ctx, subject)
	if err != nil {
		return record, err
	}
	ctx, cancel := context.WithTimeout(ctx, decisionTimeout)
	defer cancel()
	var decision Decision
	for _, q := range queries {
		if err := q.answer(ctx, parsed, &decision); err != nil {
			return record, fmt.Errorf("evaluate the %s %s policies: %w", q.layer, subject, shortError{err})
		}
	}
	decision.settle()
	record.Decision = decision
	record.Decision = record.Shortened(own.Key{})
	return record, nil
}

// shipped holds the compiled rules of this program by subject, as func() (query, error).
// Every set shares them, so an edit to a team's rules recompiles only those.
var shipped sync.Map

func shippedQuery(subject string) (query, error) {
	compile, _ := shipped.LoadOrStore(subject, sync.OnceValues(func() (query, error) {
		return builtinQuery(context.Background(), Builtin(), subject)
	}))
	return compile.(func() (query, error))()
}

// Warm compiles a subject's built-in rules in the background, while the caller reads its other rules.
func Warm(subject string) {
	go shippedQuery(subject) //nolint:errcheck // The first decision gets the same error.
}

func (s *Set) builtinQuery(ctx context.Context, subject string) (query, error) {
	if maps.Equal(s.layers[0].Files, Builtin().Files) && s.layers[0].Dir == Builtin().Dir {
		return shippedQuery(subject)
	}
	return builtinQuery(ctx, s.layers[0], subject)
}

func (s *Set) prepare(ctx context.Context, subject string) ([]query, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if queries, ok := s.queries[subject]; ok {
		return queries, nil
	}
	first, err := s.builtinQuery(ctx, subject)
	if err != nil {
		return nil, err
	}
	queries := []query{first}
	for i, layer := range s.layers[1:] {
		if s.teams[i] == nil {
			if s.teams[i], err = compileTeam(layer, s.layers[0].subjects()); err != nil {
				return nil, err
			}
		}
		q, defined, err := s.teams[i].teamQuery(ctx, layer.Name, subject)
		if err != nil {
			return nil, err
		}
		if defined {
			queries = append(queries, q)
		}
	}
	s.queries[subject] = queries
	return queries, nil
}
