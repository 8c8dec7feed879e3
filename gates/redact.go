package gates

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// redactor makes text fit to print and to keep: with no secret in it, and no
// path that gives away the user's name or differs from run to run.
type redactor struct {
	// folders pairs each absolute path with what stands for it.
	folders [][2]string
	// values pairs each secret that the gate's command is given with what stands for it.
	values [][2]string
}

func newRedactor(root string) redactor {
	r := redactor{}.with(root, "")
	if home, err := os.UserHomeDir(); err == nil && filepath.Dir(home) != home {
		r.folders = append(r.folders, [2]string{home, "~"})
	}
	return r
}

// with gives a folder precedence over those already known.
func (r redactor) with(folder, name string) redactor {
	r.folders = append([][2]string{{folder, name}}, r.folders...)
	return r
}

// withSecretsOf also hides what a gate's arguments and variables hold, which its command may well print.
func (r redactor) withSecretsOf(gate cue.Gate) redactor {
	const shortest = 8 // anything shorter turns up by chance
	texts := []string{strings.Join(gate.Command, " ")}
	for _, name := range slices.Sorted(maps.Keys(gate.Env)) {
		texts = append(texts, name+"="+gate.Env[name])
	}
	for _, text := range texts {
		_, matches := secrets.RedactUnmarked(text)
		for _, match := range matches {
			if match.End-match.Start >= shortest {
				r.values = append(r.values, [2]string{text[match.Start:match.End], "[redacted:" + match.Kind + "]"})
			}
		}
	}
	return r
}

func (r redactor) redact(text string) string {
	for _, folder := range r.folders {
		text = paths.Shorten(text, folder[0], folder[1])
	}
	clean, _ := secrets.Redact(text)
	for _, value := range r.values {
		clean = strings.ReplaceAll(clean, value[0], value[1])
	}
	return clean
}

// redactArgs reads the arguments as one line, since what gives a password away is often the flag before it.
func (r redactor) redactArgs(args []string) []string {
	_, matches := secrets.RedactUnmarked(strings.Join(args, " "))
	clean := slices.Clone(args)
	start := 0
	for i, arg := range args {
		for _, match := range slices.Backward(matches) {
			if from, to := max(match.Start-start, 0), min(match.End-start, len(arg)); from < to {
				clean[i] = clean[i][:from] + "[redacted:" + match.Kind + "]" + clean[i][to:]
			}
		}
		clean[i], start = r.redact(clean[i]), start+len(arg)+1
	}
	return clean
}

func (r redactor) redactFinding(f sdk.Finding) sdk.Finding {
	f.Rule, f.Path, f.Message = r.redact(f.Rule), r.redact(f.Path), r.redact(f.Message)
	f.Fingerprint, f.Commit = r.redact(f.Fingerprint), r.redact(f.Commit)
	if f.Facts != nil {
		f.Facts = r.redactMap(f.Facts)
	}
	return f
}

// redactMap copies a decoded JSON object.
func (r redactor) redactMap(object map[string]any) map[string]any {
	clean := make(map[string]any, len(object))
	for name, value := range object {
		clean[r.redact(name)] = r.redactValue(value)
	}
	return clean
}

func (r redactor) redactValue(value any) any {
	switch value := value.(type) {
	case string:
		return r.redact(value)
	case map[string]any:
		return r.redactMap(value)
	case []any:
		clean := make([]any, len(value))
		for i, item := range value {
			clean[i] = r.redactValue(item)
		}
		return clean
	}
	return value
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

// lastLines is as much of a command's output as a reader needs to see why it failed.
func (r redactor) lastLines(output string) string {
	const maxLines, maxWidth = 30, 400
	text := r.redact(colours().ReplaceAllString(string(sdk.Text([]byte(output))), ""))
	lines := strings.Split(strings.Trim(strings.TrimRight(text, " \t\n"), "\n"), "\n")
	lines = lines[max(len(lines)-maxLines, 0):]
	for i, line := range lines {
		// A progress bar redraws its line after each carriage return.
		if line = line[strings.LastIndexByte(line, '\r')+1:]; len(line) > maxWidth {
			line = strings.ToValidUTF8(line[:maxWidth], "") + "…"
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
