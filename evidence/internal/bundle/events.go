package bundle

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Event is a line of journal.jsonl.
type Event struct {
	journal.Event
	// Redacted is true when the payload had to be scrubbed. The line then calls it
	// "redacted": the signature vouches for it, but the chain's digest is the original's.
	Redacted bool
}

// appendLine keeps the payload's bytes, on which the chain depends.
func (e Event) appendLine(line []byte) []byte {
	payload, field := e.Payload, "payload"
	if e.Redacted {
		field = "redacted"
	}
	e.Payload = nil
	link, _ := json.Marshal(e.Event) // only text and a number
	return fmt.Appendf(line, "%s,%q:%s}\n", link[:len(link)-1], field, payload)
}

// Events yields the lines of journal.jsonl. An error is the last thing yielded.
func Events(r io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(make([]byte, 256<<10), MaxMemberBytes)
		for n := 1; lines.Scan(); n++ {
			e := parseEvent(lines.Text())
			if e.Seq < 1 || len(e.Payload) == 0 {
				yield(e, fmt.Errorf("line %d is not an event", n))
				return
			}
			if !yield(e, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Event{}, fmt.Errorf("an event is larger than the limit of %d MiB", MaxMemberBytes>>20))
		} else if err != nil {
			yield(Event{}, err)
		}
	}
}

// parseEvent skips over the payload, which takes a fifth of the time that encoding/json does.
func parseEvent(line string) (e Event) {
	gjson.Parse(line).ForEach(func(field, value gjson.Result) bool {
		switch field.Str {
		case "seq":
			e.Seq = value.Int()
		case "kind":
			e.Kind = value.Str
		case "previous":
			e.Previous = value.Str
		case "digest":
			e.Digest = value.Str
		case "hash":
			e.Hash = value.Str
		case "payload", "redacted":
			e.Payload, e.Redacted = json.RawMessage(value.Raw), field.Str == "redacted"
		}
		return true
	})
	return e
}
