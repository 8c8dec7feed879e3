package runtimes

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Spend is what a runtime says has been used. Zero means that it has not said.
type Spend struct {
	Tokens  int64
	CostUSD float64
}

// Usage is what one line of a transcript says has been used.
type Usage struct {
	// Message names the model's reply. Lines that follow each other with the same name repeat its Tokens.
	Message string
	Tokens  int64
	// Total is the whole transcript's so far.
	Total Spend
}

// Transcript says how to read a runtime's own record of a session. Each is a file of JSON lines that only grows.
type Transcript struct {
	// Marks are texts of which every line with a usage holds one.
	Marks []string
	// files lists the transcripts of the event's session and of its subagents.
	files func(e Event, getenv func(string) string) []string
	read  func(object) Usage
}

// Files lists the transcripts of the event's session and of its subagents. Some may not be there yet.
func (t Transcript) Files(e Event, getenv func(string) string) []string {
	if t.files == nil {
		return nil
	}
	return slices.DeleteFunc(t.files(e, getenv), func(file string) bool { return !filepath.IsAbs(file) })
}

// Usage reads one line. It is zero for a line that reports none.
func (t Transcript) Usage(line []byte) Usage {
	fields, _ := decodePayload(line) // a line that is not an object reports nothing
	return t.read(fields)
}

// sum adds up the numbers at the dotted paths.
func (o object) sum(paths ...string) (total float64) {
	for _, path := range paths {
		number, _ := o.at(path).(json.Number)
		figure, _ := number.Float64()
		total += max(figure, 0)
	}
	return total
}

func (o object) count(paths ...string) int64 { return int64(min(o.sum(paths...), 1<<53)) }

// linesUnder lists the files of JSON lines in a folder and below it.
func linesUnder(dir string) (files []string) {
	_ = filepath.WalkDir(dir, func(file string, _ os.DirEntry, _ error) error { // there is no folder until there is a subagent
		if filepath.Ext(file) == ".jsonl" {
			files = append(files, file)
		}
		return nil
	})
	return files
}

var claudeTranscript = Transcript{Marks: []string{`"usage"`, `"cost-state"`}, files: claudeTranscripts, read: claudeUsage}

func claudeTranscripts(e Event, _ func(string) string) []string {
	if !filepath.IsAbs(e.transcript) {
		return nil
	}
	return append(linesUnder(filepath.Join(strings.TrimSuffix(e.transcript, ".jsonl"), "subagents")), e.transcript)
}

func claudeUsage(line object) Usage {
	switch line.text("type") {
	case "assistant":
		usage := line.object("message").object("usage")
		return Usage{
			Message: line.textAt("message.id"),
			Tokens:  usage.count("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"),
		}
	case "cost-state": // Only the session's own transcript has this, and it covers the subagents.
		return Usage{Total: Spend{CostUSD: line.sum("totalCostUSD")}}
	}
	return Usage{}
}

var codexTranscript = Transcript{Marks: []string{`_token_usage"`}, files: codexRollouts, read: codexUsage}

// codexRollouts looks for subagents in the folders of the event's own transcript and of today. Each names its session in its first line.
func codexRollouts(e Event, _ func(string) string) []string {
	if !filepath.IsAbs(e.transcript) {
		return nil
	}
	const headBytes = 1024
	files, day := []string{e.transcript}, filepath.Dir(e.transcript)
	for _, dir := range slices.Compact([]string{day, filepath.Join(day, "../../..", time.Now().Format("2006/01/02"))}) {
		entries, _ := os.ReadDir(dir) // today may have none
		for _, entry := range entries {
			if file := filepath.Join(dir, entry.Name()); entry.Type().IsRegular() && strings.Contains(headOf(file, headBytes), `"session_id":"`+e.Session+`"`) {
				files = append(files, file)
			}
		}
	}
	return files
}

func headOf(name string, size int64) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return string(head)
}

// Codex writes the first of these totals before a reply's tools run, and the second after. Older versions have only the second.
func codexUsage(line object) Usage {
	return Usage{Total: Spend{Tokens: max(line.count("payload.thread_token_usage.total_tokens"), line.count("payload.info.total_token_usage.total_tokens"))}}
}

var geminiTranscript = Transcript{Marks: []string{`"tokens"`}, files: geminiTranscripts, read: geminiUsage}

func geminiTranscripts(e Event, _ func(string) string) []string {
	if !filepath.IsAbs(e.transcript) || !filepath.IsLocal(e.Session) {
		return nil
	}
	return append(linesUnder(filepath.Join(filepath.Dir(e.transcript), e.Session)), e.transcript)
}

func geminiUsage(line object) Usage {
	return Usage{Message: line.text("id"), Tokens: line.count("tokens.total")}
}

var copilotTranscript = Transcript{Marks: []string{`"session.usage_record"`}, files: copilotTranscripts, read: copilotUsage}

// Copilot keeps its subagents in the session's own transcript, and names that only at a stop.
func copilotTranscripts(e Event, getenv func(string) string) []string {
	dir := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(getenv("HOME"), ".copilot"))
	return []string{filepath.Join(dir, "session-state", filepath.Base(e.Session), "events.jsonl")}
}

func copilotUsage(line object) Usage {
	if line.text("type") != "session.usage_record" {
		return Usage{}
	}
	return Usage{Tokens: line.count("data.usage.inputTokens", "data.usage.outputTokens")}
}
