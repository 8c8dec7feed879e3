package runtimes

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Headless is how "uah run" starts a runtime's client, and reads what it prints.
type Headless struct {
	// Command turns the client's own prompts off, since the hook decides. It is empty if there is no client.
	Command string
	// ReadOnly is the command for a reviewer, if the client has such a mode.
	ReadOnly string
	// Launched and Sandboxed are for a client that Command would keep from being confined. The first leaves
	// that to uah's launcher, and the second to the plan in the client's own sandbox.
	Launched, Sandboxed string
	// read adds one JSON object of the client's output to the report.
	read func(*Report, object)
}

// In a client's command, these stand for the prompt, which otherwise goes to standard input, and for a file that it fills with JSON.
const (
	PromptArgument = "{prompt}"
	UsageArgument  = "{usage}"
)

// Report is what a client says of its own session.
type Report struct {
	Answer string
	// Failure is the client's own error, if it gave one.
	Failure string
	// A figure that was not reported is nil.
	InputTokens, OutputTokens, CostUSD *float64
}

// Report reads a session's standard output, and the file that stood for [UsageArgument].
func (h Headless) Report(stdout, usage string) (r Report) {
	if strings.Contains(h.Command, UsageArgument) {
		r.Answer, stdout = stdout, usage
	}
	for _, document := range Documents(stdout) {
		var fields object
		decoder := json.NewDecoder(bytes.NewReader(document))
		if decoder.UseNumber(); decoder.Decode(&fields) == nil {
			h.read(&r, fields)
		}
	}
	return r
}

// add adds the numbers at the dotted paths to a total, which stays nil until there is one.
func (o object) add(total **float64, paths ...string) {
	for _, path := range paths {
		number, _ := o.at(path).(json.Number)
		figure, err := number.Float64()
		if err != nil {
			continue
		}
		if *total == nil {
			*total = new(float64)
		}
		**total += figure
	}
}

// Documents returns the JSON objects in output, whether it is one, a line each, or mixed with other text.
func Documents(output string) (found []json.RawMessage) {
	// Each false start may read to the end, so what they read in all is bounded.
	for budget := int64(4*len(output) + 1<<16); budget > 0; {
		start := strings.IndexByte(output, '{')
		if start < 0 {
			break
		}
		output = output[start:]
		var document json.RawMessage
		err := json.NewDecoder(strings.NewReader(output)).Decode(&document)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			output, budget = output[1:], budget-syntax.Offset
		} else if err != nil {
			output, budget = output[1:], budget-int64(len(output))
		} else {
			found, output = append(found, document), output[len(document):]
		}
	}
	return found
}
