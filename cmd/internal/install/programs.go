package install

import (
	"os"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// program returns the absolute path of one of uah's binaries, or "".
func program(name string) string { return runtimes.FindProgram(name, os.Getenv("PATH")) }

func launcherParts() (parts []part) {
	for _, name := range []string{"uah", runtimes.HookProgram} {
		if path := program(name); path != "" {
			launcher := file(runtimes.Launchers+"/"+name, "#!/bin/sh\nexec "+runtimes.ShellQuote(filepath.ToSlash(path))+` "$@"`+"\n")
			launcher.executable = true
			parts = append(parts, launcher)
		}
	}
	return parts
}
