package term

import (
	"errors"
	"fmt"
)

// Exit ends a command that has already printed its result.
type Exit int

// Every command exits with 0 or one of these. Hooks use their runtime's codes.
const (
	Refused Exit = 1 // by a gate, a policy or a signature
	Failed  Exit = 2 // could not run
)

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Refusal is a "no" with its way forward. It exits with [Refused].
type Refusal struct {
	What string
	// Next is a command that can be pasted, or what to ask of a person.
	Next string
}

func (r Refusal) Error() string { return r.What }

// Conclude prints a command's error, if it has not been printed, and returns the exit code.
func (s *Stream) Conclude(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		s.Printf("uah: %s: %s\n", Bad.Of("refused"), refusal)
		if refusal.Next != "" {
			s.Printf("next: %s\n", refusal.Next)
		}
		return int(Refused)
	}
	s.Printf("uah: %s: %s\n", Bad.Of("error"), err)
	return int(Failed)
}
