// Package patterns keeps regular expressions out of a program's start, which every command pays for.
package patterns

import (
	"regexp"
	"sync"
)

// Lazy returns a function that compiles the expression when it is first called.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
