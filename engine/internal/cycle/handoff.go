package cycle

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Handoff is what a worker with no memory of the cycle needs in order to carry on.
type Handoff struct {
	Status
	// Decisions are the artefacts and amendments so far, and Failures the red gates, rejected reviews and blocks.
	Decisions []Note `json:"decisions"`
	Failures  []Note `json:"failures"`
	Rollback  string `json:"rollback,omitempty"`
	// Base is the commit that Changed is measured against.
	Base    string        `json:"base"`
	Changed []tree.Change `json:"changed"`
	// Checkpoint is the latest event that kept uncommitted work.
	Checkpoint int64 `json:"checkpoint,omitempty"`
}

// Note is what a worker wrote or met in one state.
type Note struct {
	Event  int64  `json:"event"`
	State  string `json:"state"`
	Worker string `json:"worker"`
	Text   string `json:"text"`
}

// Handoff gathers the handoff as it is now.
func (m *Machine) Handoff(ctx context.Context) (Handoff, error) {
	status, err := m.Status(ctx, "")
	if err != nil {
		return Handoff{}, err
	}
	s, err := m.State(ctx)
	if err != nil {
		return Handoff{}, err
	}
	if s.Name == None {
		return Handoff{}, errors.New("no cycle has been started here\nnext: " + status.Next.Command)
	}
	h := Handoff{Status: status, Decisions: []Note{}, Failures: []Note{}, Rollback: s.Rollback, Changed: []tree.Change{}}
	for _, e := range s.steps {
		h.add(e)
	}
	if !s.Live() {
		return h, nil
	}
	rules, err := m.frozenRules(ctx, s)
	if err != nil {
		return h, err
	}
	v, err := m.look(ctx, rules.Profile, &s.Origin)
	if err != nil {
		return h, err
	}
	defer v.close()
	h.Base = v.Base
	for _, change := range v.changes {
		h.Changed = append(h.Changed, tree.Change{Path: home.Redact(change.Path), Kind: change.Kind})
	}
	return h, nil
}

func (h *Handoff) add(e entry) {
	note := Note{e.Seq, e.From, e.Worker, e.Note}
	if e.Work != nil && e.Work.Patch != "" {
		h.Checkpoint = e.Seq
	}
	switch {
	case e.Action == journal.ActionMeasure:
		for _, gate := range e.Proof.Gates {
			if gate.Verdict == gates.Fail.String() || gate.Verdict == gates.Error.String() {
				note.Text = fmt.Sprintf("gate %s: %s", gate.Name, gate.Why)
				h.Failures = append(h.Failures, note)
			}
		}
	case e.Action == journal.ActionBlock, e.Action == journal.ActionRecover, e.Review != nil && e.Review.Verdict != "approve":
		h.Failures = append(h.Failures, note)
	case e.Note != "" && e.Action != journal.ActionPause:
		h.Decisions = append(h.Decisions, note)
	}
}

//go:embed handoff.md.tmpl
var handoffTemplate string

var pages = sync.OnceValue(func() *template.Template {
	// Indenting keeps a note inside its list item, so that it cannot pass for a section of the handoff.
	item := strings.NewReplacer("\r", "", "\n", "\n    ").Replace
	return template.Must(template.New("handoff").Funcs(template.FuncMap{"item": item, "join": strings.Join}).Parse(handoffTemplate))
})

// Markdown is the handoff as HANDOFF.md holds it.
func (h Handoff) Markdown() string {
	var page strings.Builder
	_ = pages().Execute(&page, h) // the template is tested, and a builder cannot fail
	return page.String()
}

// WriteHandoff writes HANDOFF.md and handoff.json, if a cycle is live.
func (m *Machine) WriteHandoff(ctx context.Context) error {
	if s, err := m.State(ctx); err != nil || !s.Live() {
		return err
	}
	h, err := m.Handoff(ctx)
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(h, "", "  ")
	if err == nil {
		err = errors.Join(writeFile(m.home.Path(paths.HandoffJSON), append(encoded, '\n')), writeFile(m.home.Path(paths.HandoffText), []byte(h.Markdown())))
	}
	if err != nil {
		return fmt.Errorf("write the handoff: %w", err)
	}
	return nil
}

func (t *turn) writeTodo() error {
	page := bytes.NewBufferString("# To do\n")
	if err := pages().ExecuteTemplate(page, "todo", t.state.todo); err != nil {
		return err
	}
	return writeFile(t.home.Path(paths.Todo), append(page.Bytes(), '\n'))
}
