package cue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is one fault in a user's file. Loaders return all that they find, joined.
type Error struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (e Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// join orders faults as a reader meets them and drops repeats.
func join(faults []Error) error {
	slices.SortFunc(faults, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	var errs []error
	for _, fault := range slices.Compact(faults) {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}

// Suggest words the way out of an unknown name: the nearest valid one, or else all of them.
func Suggest(name string, valid []string) string {
	valid = slices.Sorted(slices.Values(valid))
	nearest, least := "", len(name)/3+2
	for _, candidate := range valid {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(valid) == 0:
		return "remove it"
	}
	return "use one of: " + strings.Join(valid, ", ")
}

// Faults lists the faults in an error from a loader.
func Faults(err error) []Error {
	faults := []Error{}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			faults = append(faults, Faults(each)...)
		}
	} else if fault, ok := errors.AsType[Error](err); ok {
		faults = append(faults, fault)
	}
	return faults
}
