package call

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

const (
	// maxArgumentBytes keeps a file's contents out of the input when they are passed as an argument.
	maxArgumentBytes = 200
	// A secret shorter than minTellingBytes is more likely to be in a path by chance than on purpose.
	minTellingBytes = 8
)

// secretInput says that a secret's value was found, and where.
type secretInput struct {
	Kind string `json:"kind"`
	// Field is "command", "content", "url" or "arguments".
	Field string `json:"field"`
	// ToIssuer is set for a token that only signs in to the service that issued it.
	ToIssuer bool `json:"to_issuer,omitempty"`
}

// redact finds the secrets in a call, and takes them out of every text in the input.
func (in *toolInput) redact(call Call, machine *places.Map) {
	// The words of each run are searched too: quoting can split a secret in the command.
	lines := []string{call.Command}
	for _, run := range in.Effects.Runs {
		if line := strings.Join(run.Args, " "); !strings.Contains(call.Command, line) {
			lines = append(lines, run.Program+" "+line)
		}
	}
	var values []string
	markers := map[string]string{}
	for _, field := range [][2]string{
		{"command", strings.Join(lines, "\n")}, {"content", call.Content + addedLines(call.Patch)},
		{"url", strings.Join(call.URLs, "\n")}, {"arguments", string(call.MCP.Arguments)}, {"", strings.Join(call.Paths, "\n")},
	} {
		if field[1] == "" {
			continue
		}
		redact := secrets.RedactUnmarked
		if field[0] == "" || field[0] == "content" && call.Kind != KindCode {
			redact = secrets.Redact // A path is kept readable, and a file's contents are never stored.
		}
		_, matches := redact(field[1])
		for _, m := range matches {
			value := field[1][m.Start:m.End]
			if markers[value] == "" && (field[0] != "content" || call.Kind == KindCode) {
				values, markers[value] = append(values, value), "[redacted:"+m.Kind+"]"
			}
			found := secretInput{m.Kind, field[0], m.Certain && field[0] == "command" && in.Effects.OnlyToIssuer(m.Kind, value)}
			if m.Certain && field[0] != "" && !slices.Contains(in.Secrets, found) {
				in.Secrets = append(in.Secrets, found)
			}
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	in.hideArguments()
	in.scrub(call, scrubber{machine, values, markers})
}

func addedLines(patch string) string {
	var added strings.Builder
	for line := range strings.Lines(patch) {
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text)
		}
	}
	return added.String()
}

func (in *toolInput) scrub(call Call, s scrubber) {
	e := &in.Effects
	for _, names := range [][]string{e.Programs, e.Commands, e.Reads, e.Writes, e.Deletes, e.Creates, e.Changes, e.Hosts} {
		for i, name := range names {
			names[i] = s.clean(name, minTellingBytes)
		}
	}
	for _, names := range append(e.Steering.Lists(), &e.Outside.Sources) {
		s.cleanAll(*names)
	}
	for i, send := range e.Outside.Sends {
		e.Outside.Sends[i].Host = s.clean(send.Host, minTellingBytes)
	}
	for _, subjects := range e.Facts {
		s.cleanAll(subjects)
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		for _, name := range []*string{&run.Program, &run.Command, &run.Dir, &run.Worker, &run.Path} {
			*name = s.clean(*name, minTellingBytes)
		}
		s.cleanAll(run.Args)
		s.cleanAll(run.Flags)
		s.cleanAll(run.Wrappers)
		s.cleanAll(run.Packages)
		for _, name := range run.Target.Names() {
			*name, _ = secrets.Redact(*name)
		}
	}
	for _, statement := range e.Statements {
		s.cleanAll(statement.Words)
	}
	var arguments map[string]any
	_ = json.Unmarshal(call.MCP.Arguments, &arguments) // Anything but an object has no names to offer.
	for name, value := range arguments {
		switch value := value.(type) {
		case bool, float64:
		case string:
			if text, _ := secrets.Redact(s.clean(e.Secrets.Hide(value), 0)); len(text) <= maxArgumentBytes && !strings.Contains(text, "\n") && name != "content" {
				arguments[name] = text
			} else {
				delete(arguments, name)
			}
		default:
			delete(arguments, name)
		}
	}
	in.Call.Arguments = arguments
}

// A scrubber replaces secrets, longest first, and the paths that name the user.
type scrubber struct {
	machine *places.Map
	values  []string
	markers map[string]string
}

func (s scrubber) clean(text string, shortest int) string {
	for _, value := range s.values {
		if len(value) >= shortest {
			text = strings.ReplaceAll(text, value, s.markers[value])
		}
	}
	text = paths.Shorten(text, s.machine.Root, ".")
	return paths.Shorten(text, s.machine.Home, "~")
}

func (s scrubber) cleanAll(texts []string) {
	for i, text := range texts {
		if text = s.clean(text, 0); len(text) > maxArgumentBytes {
			text = strings.ToValidUTF8(text[:maxArgumentBytes], "") + "…"
		}
		texts[i] = text
	}
}
