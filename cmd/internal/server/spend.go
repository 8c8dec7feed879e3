package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
)

// spendOf returns what the runtime says that the event's session has used. A transcript is read only when the figure is needed.
func spendOf(inForce func() (*engine.Rules, error), request wire.Request, e runtimes.Event) engine.Spend {
	agent, _ := runtimes.Named(e.Runtime) // another agent has no transcript
	if len(agent.Transcript.Marks) == 0 || !needsSpend(inForce, e.Stage) {
		return engine.Spend(e.Spend)
	}
	note := noteOf(e)
	if note == "" {
		return engine.Spend{}
	}
	return readSpend(string(note)+".spend", agent.Transcript, agent.Transcript.Files(e, request.Getenv))
}

func needsSpend(inForce func() (*engine.Rules, error), stage runtimes.Stage) bool {
	if stage != runtimes.PreTool {
		return stage == runtimes.Stop || stage == runtimes.End
	}
	rules, err := inForce()
	return err == nil && rules.Profile.Session.Limits.Tokens != nil
}

// A bookmark is how far one transcript has been read, and what it came to.
type bookmark struct {
	Offset  int64   `json:"offset"`
	Tokens  int64   `json:"tokens"`
	CostUSD float64 `json:"cost_usd,omitempty"`
	// Message is the latest reply, and MessageTokens its part of Tokens.
	Message       string `json:"message,omitempty"`
	MessageTokens int64  `json:"message_tokens,omitempty"`
}

// readingSpend keeps subagents that call side by side from reading the same lines.
var readingSpend sync.Mutex

// readSpend reads what the transcripts have gained since the note was written. If the note is lost, they are read afresh.
func readSpend(note string, transcript runtimes.Transcript, files []string) (spend engine.Spend) {
	readingSpend.Lock()
	defer readingSpend.Unlock()
	var bookmarks map[string]bookmark
	was, _ := os.ReadFile(note)
	if json.Unmarshal(was, &bookmarks) != nil || bookmarks == nil {
		bookmarks = map[string]bookmark{}
	}
	for _, file := range files {
		if _, known := bookmarks[file]; !known {
			bookmarks[file] = bookmark{}
		}
	}
	for file, mark := range bookmarks {
		mark.readOn(transcript, file)
		bookmarks[file] = mark
		spend.Tokens, spend.CostUSD = spend.Tokens+mark.Tokens, spend.CostUSD+mark.CostUSD
	}
	if now, err := json.Marshal(bookmarks); err == nil && len(bookmarks) > 0 && !bytes.Equal(now, was) {
		_ = os.MkdirAll(filepath.Dir(note), 0o700)
		_ = os.WriteFile(note, now, 0o600)
	}
	return spend
}

// readOn leaves a last line that is not whole for the next time.
func (b *bookmark) readOn(transcript runtimes.Transcript, name string) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == b.Offset {
		return
	}
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	if info.Size() < b.Offset {
		*b = bookmark{} // It was written anew.
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, b.Offset, info.Size()-b.Offset), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		b.Offset += int64(len(line))
		if slices.ContainsFunc(transcript.Marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
			b.add(transcript.Usage(line))
		}
	}
}

func (b *bookmark) add(usage runtimes.Usage) {
	if usage.Tokens > 0 {
		if usage.Message == "" || usage.Message != b.Message {
			b.Message, b.MessageTokens = usage.Message, 0
		}
		b.Tokens += max(usage.Tokens-b.MessageTokens, 0)
		b.MessageTokens = max(usage.Tokens, b.MessageTokens)
	}
	b.Tokens, b.CostUSD = max(b.Tokens, usage.Total.Tokens), max(b.CostUSD, usage.Total.CostUSD)
}
