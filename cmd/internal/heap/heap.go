// Package heap prepares the heap for a command that lives a few dozen milliseconds,
// a third of which would otherwise go to page faults and early collections.
//
// It imports so little that it is initialised before the packages that allocate.
package heap

import "runtime"

// ballast is never touched, so it takes no memory. It puts the first collection off.
var ballast = make([]byte, 16<<20) //nolint:unused // Its size is its use.

// Settle is for a process that stays, and should keep its heap small.
func Settle() {
	ballast = nil
	runtime.GC() // or the next collection would still wait for a heap of its size
}
