package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// noteIgnored finds the parts that are meant to be committed and that git ignores, and says so in the plan.
// The manifest keeps the list, so that a clone which lacks them has not drifted.
func (p *project) noteIgnored(ctx context.Context, parts []part) {
	names := []string{p.shared.manifestPath}
	for _, wanted := range parts {
		// A path that cannot be followed is reported with the plan's other faults.
		if name, err := p.shared.resolve(wanted.path); err == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	out, err := git.Git{Root: p.Repo.Root}.Run(ctx, []byte(strings.Join(slices.Compact(names), "\x00")), "check-ignore", "-z", "--stdin")
	if err != nil {
		out = nil // git also fails when it ignores none, and for a path in a submodule
	}
	if p.Ignored = git.Records(out); len(p.Ignored) > 0 {
		p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(
			"Git ignores some of these files, so another clone has none of their hooks or rules until uah init runs there. To share them: git add -f %s",
			strings.Join(p.Ignored, " ")))
	}
}
