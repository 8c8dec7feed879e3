// Package enrolment finds the key that a person approves with, and enrols one where there is none.
package enrolment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// ErrNoKey means that no trusted key is at hand, and nobody is there to enrol one.
var ErrNoKey = errors.New("there is no key to approve with: name a trusted one with --key, or enrol one")

// Person is the user who approves, and the ways to talk to them.
type Person struct {
	Name string
	// Out takes what the person is told.
	Out *term.Stream
	// Answer puts a question and returns the line that was typed.
	Answer func(question string) (string, error)
	// Password is nil when nobody is at a terminal.
	Password sign.Prompt
}

func (p Person) present() bool { return p.Password != nil }

// Key finds the approver's key: the one that ref names, a trusted one in ssh-agent, or an enrolled one on disk.
// A person who has none is walked through enrolling one.
func (p Person) Key(ctx context.Context, ref string, approvers []engine.Approver) (*sign.Key, error) {
	if len(approvers) == 0 && p.present() {
		return p.Enrol(ctx, ref)
	}
	if ref != "" {
		return sign.Open(ctx, ref, p.Password)
	}
	var trusted []sign.PublicKey
	for _, approver := range approvers {
		trusted = append(trusted, approver.Key)
	}
	if len(trusted) > 0 {
		if key, err := sign.FromAgent(trusted...); err == nil {
			return key, nil
		}
	}
	if i := slices.IndexFunc(approvers, func(a engine.Approver) bool { return a.Private != "" }); i >= 0 {
		return sign.Open(ctx, approvers[i].Private, p.Password)
	}
	if p.present() {
		return p.Enrol(ctx, "")
	}
	return nil, ErrNoKey
}

// Enrol makes the user trust a key: the one that ref names, or one that the person picks or makes.
func (p Person) Enrol(ctx context.Context, ref string) (*sign.Key, error) {
	chosen := choice{ref: ref, password: p.Password}
	if ref == "" {
		var err error
		if chosen, err = p.choose(ctx); err != nil {
			return nil, err
		}
	}
	key, err := sign.Open(ctx, chosen.ref, chosen.password)
	if err != nil {
		return nil, err
	}
	if !key.Protected {
		return nil, term.Refusal{What: chosen.ref + " has no passphrase, so any program of yours could approve with it", Next: "uah approve --enrol"}
	}
	place := chosen.ref
	if _, err := os.Stat(place); err == nil {
		place, _ = filepath.Abs(place) // it was just found from here
	}
	if err := engine.Enrol(engine.Approver{Name: p.Name, Key: key.Public, Private: place}); err != nil {
		return nil, err
	}
	p.Out.Printf("Enrolled %s (%s).\n", place, key.Public.Fingerprint())
	p.Out.Printf("To trust it on other machines too, add to .uah/profile.cue:\n")
	p.Out.Printf("  approvals: keys: %q: %q\n", p.Name, strings.TrimSpace(key.Public.String()))
	return key, nil
}
