package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/policies"
)

// Event is one link of the chain. Its JSON form is a line of an exported journal.
type Event struct {
	Seq  int64  `json:"seq"`
	Kind string `json:"kind"`
	// Previous is the hash of the event before, or empty for the first.
	Previous string `json:"previous"`
	// Digest is the SHA-256 of the payload. The chain covers it rather than the
	// payload, so that payloads can be archived.
	Digest string `json:"digest"`
	// Hash is the SHA-256 of seq, kind, previous and digest, each followed by a line feed.
	Hash    string          `json:"hash"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Stamp is what every payload starts with, so that readers need not know each kind.
type Stamp struct {
	Time    time.Time `json:"time"`
	Cycle   string    `json:"cycle,omitempty"`
	Worker  string    `json:"worker,omitempty"`
	Runtime string    `json:"runtime,omitempty"`
	Session string    `json:"session,omitempty"`
	// Decided holds the Rego decisions behind the event, for replay.
	Decided []policies.Record `json:"decided,omitempty"`
}

// Decode reads the payload into v, which usually embeds a [Stamp].
func (e Event) Decode(v any) error {
	if err := json.Unmarshal(e.Payload, v); err != nil {
		return fmt.Errorf("read journal event %d (%s): %w", e.Seq, e.Kind, err)
	}
	return nil
}

// time is the stamp's, without the cost of decoding the rest.
func (e Event) time() time.Time { return gjson.GetBytes(e.Payload, "time").Time() }

// Head is the end of a chain. The zero value is an empty chain.
type Head struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Damage says where a chain stops being trustworthy.
type Damage struct {
	Seq    int64
	Reason string
}

func (d Damage) Error() string {
	return fmt.Sprintf("the journal is damaged at event %d: %s", d.Seq, d.Reason)
}

// Follow checks that e comes next and moves the head to it. Its error is a [Damage].
func (h *Head) Follow(e Event) error {
	next := *h
	if err := next.FollowLink(e); err != nil {
		return err
	}
	if digest(e.Payload) != e.Digest {
		return Damage{e.Seq, "its payload was changed"}
	}
	*h = next
	return nil
}

// FollowLink is [Head.Follow] for an event whose payload is kept elsewhere.
func (h *Head) FollowLink(e Event) error {
	switch {
	case e.Seq != h.Seq+1:
		return Damage{h.Seq + 1, fmt.Sprintf("it is missing, and event %d stands in its place", e.Seq)}
	case e.Previous != h.Hash:
		return Damage{e.Seq, "it does not follow the event before it"}
	case e.link() != e.Hash:
		return Damage{e.Seq, "its hash does not match its content"}
	}
	*h = Head{e.Seq, e.Hash}
	return nil
}

func (e Event) link() string {
	// fmt would take longer than the hash does.
	text := strconv.AppendInt(make([]byte, 0, 192), e.Seq, 10)
	for _, field := range [...]string{e.Kind, e.Previous, e.Digest} {
		text = append(append(text, '\n'), field...)
	}
	return digest(append(text, '\n'))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
