//go:build !unix

package notify

// closeInherited has nothing to do where a process inherits only the handles that it is given.
func closeInherited() {}
