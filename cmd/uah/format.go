package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

// formatFlag is embedded by each command that reports.
type formatFlag struct {
	Format string `enum:"text,json" default:"text" help:"Output format: text or json."`
}

func (f formatFlag) json() bool { return f.Format == "json" }

// print writes a command's result in the format that was asked for.
func (f formatFlag) print(in *invocation, view term.View) error {
	if f.json() {
		return in.out.JSON(view)
	}
	view.Print(in.out)
	return nil
}

// remark tells a person, on standard error, what a program would read in the JSON.
func (f formatFlag) remark(in *invocation, format string, args ...any) {
	if !f.json() {
		in.err.Printf(format, args...)
	}
}

// failed gives programs a document to read even when there is no outcome.
func (f formatFlag) failed(in *invocation, cause error) error {
	if f.json() {
		_ = in.out.JSON(term.Failure{Error: cause.Error()}) // the cause says more
	}
	return asRefusal(cause)
}

// refusedIf ends a command that has printed its result, or failed to.
func refusedIf(refused bool, printErr error) error {
	if refused && printErr == nil {
		return term.Refused
	}
	return printErr
}
