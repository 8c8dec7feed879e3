package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// readLine waits for a line from the terminal, or for Ctrl-C.
func (in *invocation) readLine() (string, error) {
	var line string
	typed := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- err
	}()
	select {
	case err := <-typed:
		return strings.TrimSpace(line), err
	case <-in.ctx.Done():
		return "", in.ctx.Err()
	}
}

// answer puts a question to the person at the terminal. The end of input is an empty answer.
func (in *invocation) answer(question string) (string, error) {
	in.err.Printf("%s", question)
	line, err := in.readLine()
	if errors.Is(err, io.EOF) {
		return line, nil
	}
	return line, err
}

// confirm takes a bare Enter for yes, and Ctrl-C or Ctrl-D for no.
func (in *invocation) confirm(question string) bool {
	in.err.Printf("%s [Y/n] ", term.Strong.Of(question))
	line, err := in.readLine()
	return err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(line))
}

// prompt asks for passwords without echo. It is nil unless a person is there to answer.
func (in *invocation) prompt() sign.Prompt {
	stdin := int(os.Stdin.Fd())
	if !xterm.IsTerminal(stdin) {
		return nil
	}
	return func(question string) ([]byte, error) {
		state, err := xterm.GetState(stdin)
		if err != nil {
			return nil, err
		}
		in.err.Printf("%s", question)
		defer in.err.Printf("\n")
		var password []byte
		typed := make(chan error, 1)
		go func() {
			var err error
			password, err = xterm.ReadPassword(stdin)
			typed <- err
		}()
		select {
		case err := <-typed:
			return password, err
		case <-in.ctx.Done():
			_ = xterm.Restore(stdin, state) // Ctrl-C must not leave the echo off
			return nil, in.ctx.Err()
		}
	}
}
