package cycle

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

const (
	// MaxNote is the size, in bytes, of the longest artefact, reason or answer.
	MaxNote       = 64 << 10
	maxWorkerName = 64
)

// Move is a worker's request for one step. Only the fields that its action names are read.
type Move struct {
	Action journal.Action
	Worker string
	// Runtime and Session are the caller's, where it knows them.
	Runtime, Session string

	// Note is the artefact, the reason, or a to-do's text. File is where it was read.
	Note, File string
	// Rollback is a plan's way back. Without one, it is looked for in the note.
	Rollback string
	// Verdict is a review's: "approve" or "changes". Answers go by criterion id; without any, the note answers all.
	Verdict string
	Answers map[string]string
	// Key, if set, signs the review. It must be trusted to approve, under the worker's name.
	Key *sign.Key
	// External marks a block that nobody in the cycle can lift.
	External bool
	// Number is the to-do that is done, or the event to restore. Zero adds a to-do, or restores the latest checkpoint.
	Number int

	// Seal writes a closed cycle's bundle to file. Closing needs it.
	Seal func(ctx context.Context, cycle, file string) error
	// Progress, if set, is told each gate's stage, as in gates.Options.
	Progress func(gate, stage string)
}

var rollbackInNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\broll[- ]?back(?: plan)?[*"]*[ \t]*[:=\n][\s*"]*(\S.*?)(?:\n#|\z)`)
})

// clean refuses a move that makes no sense in any state, and takes the secrets out of the others.
func (m *Move) clean() error {
	if m.Worker = strings.TrimSpace(m.Worker); !validName(m.Worker) {
		return fmt.Errorf("a worker's name is 1 to %d printable characters, and no secret: give one with --worker", maxWorkerName)
	}
	for _, text := range []*string{&m.Note, &m.Rollback, &m.File} {
		if len(*text) > MaxNote {
			return fmt.Errorf("a note holds at most %d KiB: keep the rest in a file of the repository, and name it", MaxNote>>10)
		}
		*text = home.RedactTyped(strings.TrimSpace(*text))
	}
	if m.Action == journal.ActionAdvance || m.Action == journal.ActionPlan {
		if found := rollbackInNote().FindStringSubmatch(m.Note); found != nil && m.Rollback == "" {
			m.Rollback = strings.TrimSpace(found[1])
		}
	}
	switch m.Action {
	case journal.ActionReview:
		if m.Verdict != "approve" && m.Verdict != "changes" {
			return fmt.Errorf("a review's verdict is approve or changes, not %q", m.Verdict)
		}
	case journal.ActionClose:
		if m.Seal == nil {
			return errors.New("closing needs a signer")
		}
	case journal.ActionTodo, journal.ActionPlan:
		if m.Note == "" && m.Rollback == "" && m.Number == 0 {
			return fmt.Errorf("there is nothing to record: uah cycle %s --help", m.Action)
		}
	case journal.ActionStart, journal.ActionAdvance, journal.ActionPause, journal.ActionBlock, journal.ActionResume, journal.ActionRelease,
		journal.ActionCheckpoint, journal.ActionRestore, journal.ActionRevert, journal.ActionAmend, journal.ActionAbort:
	default:
		return fmt.Errorf("a worker cannot ask for the action %q", m.Action)
	}
	return nil
}

func validName(name string) bool {
	return name != "" && len(name) <= maxWorkerName && home.Redact(name) == name &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}
