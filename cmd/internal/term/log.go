package term

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Log prints journal events as they come, since there may be millions.
type Log struct {
	out        Stream
	buffer     *bufio.Writer
	json, live bool
	day        string
	count      int
}

// Log starts a list of events. A live one has no end, so its JSON is one event a line.
func (s *Stream) Log(json, live bool) *Log {
	l := &Log{out: *s, buffer: bufio.NewWriter(s.Writer), json: json, live: live}
	l.out.Writer = l.buffer
	if json && !live {
		l.out.Printf(`{"version": 1, "events": [`)
	}
	return l
}

// Add prints one event.
func (l *Log) Add(e journal.Event) error {
	l.count++
	if !l.json {
		l.line(e)
	} else if err := l.encode(e); err != nil {
		return fmt.Errorf("event %d cannot be read: %w\nnext: uah log verify", e.Seq, err)
	}
	if l.live {
		return l.buffer.Flush()
	}
	return nil
}

func (l *Log) encode(e journal.Event) error {
	if l.live {
		return json.NewEncoder(l.buffer).Encode(struct {
			Versioned
			journal.Event
		}{Event: e})
	}
	encoded, err := json.Marshal(e)
	if l.count > 1 {
		l.out.Printf(",")
	}
	fmt.Fprintf(l.buffer, "\n%s", encoded)
	return err
}

// Close ends the list, and returns its length.
func (l *Log) Close() int {
	if l.json && !l.live {
		l.out.Printf("\n]}\n")
	}
	l.buffer.Flush()
	return l.count
}

// agentLetters is how much of a subagent's id a line shows.
const agentLetters = 8

func (l *Log) line(e journal.Event) {
	row := readRow(e)
	at := row.Time.Local()
	if day := at.Format("Monday 2 January 2006"); day != l.day {
		l.day = day
		l.out.Printf("%s\n", Strong.Of(day))
	}
	status, text := row.describe(e.Kind)
	l.out.Printf("%6s %s %-8s %-10s %s", Faint.Of(fmt.Sprint(e.Seq)), Faint.Of(at.Format(time.TimeOnly)), cmp.Or(row.Worker, row.Runtime, "-"), status, text)
	if row.Agent != "" {
		// Ids that begin with the time differ only at their end.
		id := []rune(row.Agent)
		l.out.Printf("  %s", Faint.Of("[subagent "+string(id[max(len(id)-agentLetters, 0):])+"]"))
	}
	var rules []string
	for _, reason := range row.Reasons() {
		if !slices.Contains(rules, reason.Rule) {
			rules = append(rules, reason.Rule)
		}
	}
	if row.Outcome == "ask" {
		rules = append(rules, "request "+row.Request)
	}
	if len(rules) > 0 {
		l.out.Printf("  %s", Faint.Of("("+strings.Join(rules, ", ")+")"))
	}
	l.out.Printf("\n")
}

// LogEvent is the result of "uah log show".
type LogEvent struct {
	Versioned
	Event journal.Event `json:"event"`
}

// Print gives all that is known of the event.
func (v LogEvent) Print(s *Stream) {
	e := v.Event
	row := readRow(e)
	status, text := row.describe(e.Kind)
	s.Printf("%s %s\n\n", status, text)
	for _, field := range [][2]string{
		{"event", fmt.Sprintf("%d, a %s", e.Seq, e.Kind)}, {"time", row.Time.Local().Format(time.RFC3339)}, {"runtime", row.Runtime},
		{"session", row.Session}, {"subagent", row.Agent}, {"worker", row.Worker}, {"cycle", row.Cycle}, {"request", row.Request}, {"hash", e.Hash},
	} {
		if field[1] != "" {
			s.Printf("  %-8s %s\n", Faint.Of(field[0]), field[1])
		}
	}
	for _, record := range row.Decided {
		s.Printf("\nThe %s policies %.12s said %s.\n", record.Subject, record.Rules, outcomeOf(record.Decision.Outcome.String()))
		for i, reasons := range [][]policies.Reason{record.Decision.Deny, record.Decision.Ask, record.Decision.Warn} {
			for _, reason := range reasons {
				s.Printf("  %-4s %s: %s\n", []string{"deny", "ask", "warn"}[i], Strong.Of(reason.Rule), reason.Message)
			}
		}
		s.Printf("\nThey saw:\n%s\n", indented(record.Input))
	}
	if len(row.Decided) == 0 {
		s.Printf("\n%s\n", indented(e.Payload))
	}
}

func indented(raw json.RawMessage) Lines {
	var out bytes.Buffer
	if json.Indent(&out, raw, "", "  ") != nil {
		return Lines(raw)
	}
	return Lines(out.String())
}
