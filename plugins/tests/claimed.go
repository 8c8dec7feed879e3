package tests

import (
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/plugins/internal/results"
)

// claimed follows the tests that the register of claims names.
type claimed struct {
	names []string
	// passed has each name that a report lists. It is true if every test of that name passed.
	passed map[string]bool
}

// note looks for each test by its own name, and by that name after the last part of its package or class.
func (c claimed) note(cases []results.Case) {
	for _, test := range cases {
		for _, name := range []string{test.Title, path.Base(test.Group) + "." + test.Title} {
			if slices.Contains(c.names, name) {
				before, seen := c.passed[name]
				c.passed[name] = test.Passed && (before || !seen)
			}
		}
	}
}
