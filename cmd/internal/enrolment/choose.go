package enrolment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// choice is a key to enrol, and where its passphrase comes from.
type choice struct {
	ref      string
	password sign.Prompt
}

// choose offers the person's SSH keys beside a new key.
func (p Person) choose(ctx context.Context) (choice, error) {
	var existing []string
	if home, err := os.UserHomeDir(); err == nil && p.present() {
		existing, _ = filepath.Glob(filepath.Join(home, ".ssh", "*.pub")) // the pattern is sound
	}
	if len(existing) == 0 {
		return p.newKey()
	}
	p.Out.Printf("An approval is signed, with a key that your agent cannot use. Which one?\n")
	p.Out.Printf("  0  a new key, with a passphrase\n")
	for i, file := range existing {
		p.Out.Printf("  %d  %s\n", i+1, file)
	}
	answer, err := p.Answer("Number [0]: ")
	if err != nil {
		return choice{}, err
	}
	number, err := strconv.Atoi("0" + answer)
	if err != nil || number > len(existing) {
		return choice{}, fmt.Errorf("%q is not one of the numbers", answer)
	}
	if number == 0 {
		return p.newKey()
	}
	// A hardware key, or one whose file is elsewhere, signs through ssh-agent.
	public := existing[number-1]
	if key, err := sign.ReadPublicKey(ctx, public); err == nil {
		if _, err := sign.FromAgent(key); err == nil {
			return choice{public, p.Password}, nil
		}
	}
	return choice{strings.TrimSuffix(public, sign.PublicSuffix), p.Password}, nil
}

// newKey makes the user's approval key, unless it is there already.
func (p Person) newKey() (choice, error) {
	evidence, err := sign.DefaultPrefix()
	if err != nil {
		return choice{}, err
	}
	prefix := filepath.Join(filepath.Dir(evidence), "approval")
	private, public := prefix+sign.PrivateSuffix, prefix+sign.PublicSuffix
	if _, err := os.Stat(private); err == nil {
		return choice{private, p.Password}, nil
	}
	// The passphrase is remembered, so that the person need not type it a third time.
	var ask, repeat sign.Prompt
	if p.present() {
		p.Out.Printf("Making your approval key. Its passphrase is what keeps an agent from using it.\n")
		var typed []byte
		ask = func(question string) (_ []byte, err error) {
			typed, err = p.Password(question)
			return typed, err
		}
		repeat = func(string) ([]byte, error) { return typed, nil }
	}
	_, protected, err := sign.Generate(prefix, ask)
	if err != nil {
		return choice{}, err
	}
	if !protected {
		refusal := term.Refusal{
			What: "an approval key needs a passphrase",
			Next: "in a terminal, or with " + sign.PasswordVariable + " set: uah approve --enrol",
		}
		return choice{}, errors.Join(os.Remove(private), os.Remove(public), refusal)
	}
	return choice{private, repeat}, nil
}
