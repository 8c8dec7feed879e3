package notify

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// Health says what is known of a destination without sending it anything. The error is why messages may not arrive.
func (d Destination) Health() (string, error) {
	if err := d.ready(); err != nil {
		return "", err
	}
	l, err := d.ledger()
	if err != nil {
		return "", err
	}
	h := l.read()
	held := 0
	for _, count := range h.Held {
		held += count
	}
	counted := ""
	if held > 0 {
		counted = fmt.Sprintf(" (%d held back)", held)
	}
	when := h.Tried.Local().Format(time.DateTime)
	switch {
	case h.Failure != "":
		return "", fmt.Errorf("the last message failed at %s%s: %s", when, counted, h.Failure)
	case h.Tried.IsZero():
		return "nothing was sent yet", nil
	}
	return "last delivered at " + when + counted, nil
}

// ready fails if a secret or a program is missing.
func (d Destination) ready() error {
	switch d.To {
	case "desktop":
		command, err := desktopCommand(runtime.GOOS, message{})
		if err != nil {
			return err
		}
		return installed(command[0])
	case "command":
		if program := d.Command[0]; !filepath.IsAbs(program) && filepath.Base(program) != program {
			return installed(filepath.Join(d.dir, program))
		}
		return installed(d.Command[0])
	}
	_, err := d.address()
	if err == nil && d.To == "webhook" {
		_, err = d.signingKeys()
	}
	return err
}

func installed(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return errors.New(program + " is not a program that can be run here\nnext: install it, or mend the setting")
	}
	return nil
}

// Unagreed reports whether the destination waits for the user's agreement.
func (d Destination) Unagreed() bool { return d.agreed() != nil }
