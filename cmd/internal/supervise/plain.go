package supervise

import "os"

// RunPlain replaces this process with a command that something else confines. It returns only if that cannot start.
func RunPlain(argv []string) int { return notStarted(become(argv, os.Environ())) }
