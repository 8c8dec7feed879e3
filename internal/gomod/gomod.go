// Package gomod holds the rules of go.mod that both the gates' host and the checks follow.
package gomod

import (
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Replaced returns what Go builds with in place of a module. With no version, its path is a folder.
func Replaced(m module.Version, replacements []*modfile.Replace) module.Version {
	used := m
	for _, r := range replacements {
		if r.Old == m {
			return r.New
		}
		if r.Old.Path == m.Path && r.Old.Version == "" {
			used = r.New
		}
	}
	return used
}
