package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// enrol makes the user trust a key: the one named, or one that a person picks or makes.
func (c approveCmd) enrol(in *invocation) (*sign.Key, error) {
	ref, prompt := c.Key, passwords{prompt: in.prompt()}
	var err error
	if ref == "" {
		if ref, err = chooseKey(in, &prompt); err != nil {
			return nil, err
		}
	}
	key, err := sign.Open(in.ctx, ref, prompt.ask())
	if err != nil {
		return nil, err
	}
	if !key.Protected {
		return nil, term.Refusal{What: ref + " has no passphrase, so any program of yours could approve with it", Next: "uah approve --enrol"}
	}
	if _, err := os.Stat(ref); err == nil {
		ref, _ = filepath.Abs(ref) // it was just found from here
	}
	if err := engine.Enrol(engine.Approver{Name: userName(), Key: key.Public, Private: ref}); err != nil {
		return nil, err
	}
	in.err.Printf("Enrolled %s (%s).\nTo trust it on other machines too, add to .uah/profile.cue:\n  approvals: keys: %q: %q\n",
		ref, key.Public.Fingerprint(), userName(), strings.TrimSpace(key.Public.String()))
	return key, nil
}

func chooseKey(in *invocation, prompt *passwords) (string, error) {
	var existing []string
	if home, err := os.UserHomeDir(); err == nil && prompt.prompt != nil {
		existing, _ = filepath.Glob(filepath.Join(home, ".ssh", "*.pub")) // the pattern is sound
	}
	if len(existing) == 0 {
		return newApprovalKey(in, prompt)
	}
	in.err.Printf("An approval is signed, with a key that your agent cannot use. Which one?\n  0  a new key, with a passphrase\n")
	for i, file := range existing {
		in.err.Printf("  %d  %s\n", i+1, file)
	}
	answer, err := in.answer("Number [0]: ")
	if err != nil {
		return "", err
	}
	choice, err := strconv.Atoi("0" + answer)
	switch {
	case err != nil || choice > len(existing):
		return "", fmt.Errorf("%q is not one of the numbers", answer)
	case choice == 0:
		return newApprovalKey(in, prompt)
	}
	// A hardware key, or one whose file is elsewhere, signs through ssh-agent.
	public := existing[choice-1]
	if key, err := sign.ReadPublicKey(in.ctx, public); err == nil {
		if _, err := sign.FromAgent(key); err == nil {
			return public, nil
		}
	}
	return strings.TrimSuffix(public, sign.PublicSuffix), nil
}

func newApprovalKey(in *invocation, prompt *passwords) (string, error) {
	evidence, err := sign.DefaultPrefix()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(filepath.Dir(evidence), "approval")
	if _, err := os.Stat(prefix + sign.PrivateSuffix); err == nil {
		return prefix + sign.PrivateSuffix, nil
	}
	if prompt.prompt != nil {
		in.err.Printf("Making your approval key. Its passphrase is what keeps an agent from using it.\n")
	}
	_, protected, err := sign.Generate(prefix, prompt.ask())
	if err == nil && !protected {
		return "", errors.Join(os.Remove(prefix+sign.PrivateSuffix), os.Remove(prefix+sign.PublicSuffix), term.Refusal{
			What: "an approval key needs a passphrase", Next: "in a terminal, or with " + sign.PasswordVariable + " set: uah approve --enrol",
		})
	}
	prompt.repeat = true
	return prefix + sign.PrivateSuffix, err
}

// passwords spares a person from typing a new key's passphrase a third time.
type passwords struct {
	prompt sign.Prompt
	last   []byte
	repeat bool
}

func (p *passwords) ask() sign.Prompt {
	if p.prompt == nil {
		return nil
	}
	return func(question string) (_ []byte, err error) {
		if !p.repeat {
			p.last, err = p.prompt(question)
		}
		return p.last, err
	}
}

// answer puts a question to the person at the terminal.
func (in *invocation) answer(question string) (string, error) {
	in.err.Printf("%s", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is no answer
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		return line, nil
	case <-in.ctx.Done():
		return "", in.ctx.Err()
	}
}
