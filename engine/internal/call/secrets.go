package call

import (
	"cmp"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
)

// secretsOf finds a call's secret arguments before it is judged, since a call that cannot be judged is journalled too.
func (d *Decider) secretsOf(call Call) effects.Secrets {
	if call.Kind != KindShell && call.Kind != KindCode && call.Kind != KindFetch && call.Kind != KindMCP || call.checkSize() != nil {
		return effects.Secrets{}
	}
	var table *programs.Table
	if current, err := d.Rules.Current(); err == nil {
		table, _ = rules.Programs(current.Policies) // The rules loaded, and so did their table.
	}
	call.Language = strings.TrimPrefix(call.Language, "powershell") // Its words are worth a look, even where its syntax is not followed.
	return effects.SecretsOf(table, call.analyse)
}

// hideArguments takes the secret arguments out of the runs. Paths, hosts and programs' names
// stay, so that calling one of them a password cannot hide it from the rules.
func (in *toolInput) hideArguments() {
	e := &in.Effects
	lists := [][]string{e.Facts["unresolved"], e.UnknownReads}
	for _, run := range e.Runs {
		lists = append(lists, run.Args, run.Flags, run.Packages)
	}
	for _, statement := range e.Statements {
		lists = append(lists, statement.Words)
	}
	for _, texts := range lists {
		for i, text := range texts {
			texts[i] = e.Secrets.Hide(text)
		}
	}
}

// hiddenBy returns the test for a path that the profile's confine.hide names, or nil if it names none.
func hiddenBy(patterns []string, machine *places.Map) func(string) bool {
	if len(patterns) == 0 {
		return nil
	}
	return func(file string) bool {
		for _, pattern := range patterns {
			base := cmp.Or(machine.RootOf(file), machine.Root)
			if rest, ok := strings.CutPrefix(pattern, "~"); ok {
				base, pattern = machine.Home, rest
			} else if places.IsAbs(pattern) {
				base = ""
			}
			// The pattern covers what lies beneath it.
			if rest, ok := strings.CutPrefix(file, base); ok && doublestar.MatchUnvalidated(path.Join("/", pattern, "**"), rest) {
				return true
			}
		}
		return false
	}
}
