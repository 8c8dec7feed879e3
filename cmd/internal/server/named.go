package server

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// maxNamed bounds the places of one call that are looked up.
const maxNamed = 1000

// targets returns the files that a call acts on, and then the folder where it takes place.
func targets(request wire.Request, e runtimes.Event) []string {
	call := callOf(request, e)
	names := slices.Clone(call.Paths)
	for line := range strings.Lines(call.Patch) {
		if directive, files, ok := strings.Cut(line, ":"); ok && strings.HasPrefix(directive, "***") {
			names = append(names, strings.Split(strings.TrimSpace(files), " -> ")...)
		}
	}
	return append(resolveAll(request, call.Dir, names), call.Dir)
}

// mentions returns each word of a call's command, code or arguments, as if it were a path.
func mentions(request wire.Request, e runtimes.Event) []string {
	call := callOf(request, e)
	text := call.Command + " " + string(call.MCP.Arguments)
	if call.Kind == "code" {
		text = call.Content
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()=,'\"`", r) })
	// A path with a space in it stands in quotes.
	for _, quote := range []string{`"`, "'"} {
		for i, part := range strings.Split(text, quote) {
			if i%2 == 1 {
				words = append(words, part)
			}
		}
	}
	slices.Sort(words)
	return resolveAll(request, call.Dir, slices.Compact(words))
}

func resolveAll(request wire.Request, dir string, names []string) (resolved []string) {
	for _, name := range names[:min(len(names), maxNamed)] {
		for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
			if rest, ok := strings.CutPrefix(name, home); ok {
				name = filepath.Join(request.Getenv("HOME"), rest)
			}
		}
		resolved = append(resolved, filepath.Clean(absolute(dir, name)))
	}
	return resolved
}

// firstGoverned returns the first worktree with rules of its own that holds one of the places.
func firstGoverned(places []string) (tree.Repo, bool) {
	for _, place := range places {
		if repo, ok := find(place); ok && hasRules(repo) {
			return repo, true
		}
	}
	return tree.Repo{}, false
}

// rootHolding returns the innermost of a workspace's roots that holds the place, or "".
func rootHolding(roots []string, place string) (found string) {
	for _, root := range roots {
		if below, err := filepath.Rel(root, place); err == nil && filepath.IsLocal(below) && len(root) > len(found) {
			found = root
		}
	}
	return found
}
