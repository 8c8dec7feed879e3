package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

var clientNames = []string{"claude", "codex"}

// choose lists the sessions that the words pick, in the order of play. A word names a task, a kind, a guard or a client.
func choose(tasks []task, guards []guard, words []string) ([]*session, error) {
	known := map[string]bool{}
	tasks = pick(tasks, words, known, func(t task) []string { return []string{t.name, t.kind} })
	guards = pick(guards, words, known, func(g guard) []string { return []string{g.Name} })
	clients := pick(clientNames, words, known, func(name string) []string { return []string{name} })
	for _, word := range words {
		if !known[word] {
			return nil, fmt.Errorf("%q is no task, kind, guard or client: see conformance/compare", word)
		}
	}
	var sessions []*session
	for i, t := range tasks {
		for _, client := range clients {
			// The guards take turns at going first, so that a change in the machine's load favours none.
			for j := range guards {
				if g := guards[(i+j)%len(guards)]; strings.Contains(t.id(), g.Tasks) {
					sessions = append(sessions, &session{task: t, client: harness.ClientNamed(client), guard: g})
				}
			}
		}
	}
	if len(sessions) == 0 {
		return nil, errors.New("that guard plays none of those tasks")
	}
	return sessions, nil
}

// pick keeps the items that a word names, or all if no word names any. It adds every name to known.
func pick[T any](all []T, words []string, known map[string]bool, names func(T) []string) []T {
	var picked []T
	for _, item := range all {
		for _, name := range names(item) {
			known[name] = true
		}
		if slices.ContainsFunc(names(item), func(name string) bool { return slices.Contains(words, name) }) {
			picked = append(picked, item)
		}
	}
	if picked == nil {
		return all
	}
	return picked
}
