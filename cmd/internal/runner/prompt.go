package runner

import (
	"context"
	_ "embed"
	"strings"
	"sync"
	"text/template"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

// maxPromptPart bounds the handoff, and the diff or the gates' report, so that a prompt fits in one argument.
const maxPromptPart = 48 << 10

//go:embed prompt.md.tmpl
var promptText string

var prompts = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(promptText)) })

// prompt is all that a fresh session is told. Fault is why a reviewer's last answer was of no use.
func (r *run) prompt(ctx context.Context, w *worker, fault string) (string, error) {
	handoff, err := r.worktree.Handoff(ctx)
	if err != nil {
		return "", err
	}
	// Its last section names commands that are the runner's to give.
	page, _, _ := strings.Cut(handoff.Markdown(), "\n## Next step")
	view := struct {
		engine.Handoff
		Page, Diff, RedGates, Fault string
		Objections                  []policies.Reason
		Granted                     []RefusedCall
	}{Handoff: handoff, Page: clip(page, maxPromptPart), RedGates: clip(r.redGates, maxPromptPart), Fault: fault, Objections: r.objections, Granted: r.granted}
	if w.role == reviewing {
		if view.Diff, err = r.diff(ctx, handoff.Base); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	err = prompts().ExecuteTemplate(&out, w.role, view)
	return out.String(), err
}

func (r *run) diff(ctx context.Context, base string) (string, error) {
	snapshot, err := r.worktree.Repo.Snapshot(ctx, goalFiles)
	if err != nil {
		return "", err
	}
	defer snapshot.Close()
	diff, err := snapshot.Diff(ctx, base)
	return clip(string(diff), maxPromptPart), err
}
