package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// program returns the absolute path of one of uah's binaries, or "". The PATH's name for it
// is preferred, since that one outlives an upgrade.
func program(name string) string {
	onPath, _ := exec.LookPath(name)
	self, _ := os.Executable()
	beside, _ := exec.LookPath(filepath.Join(filepath.Dir(self), name))
	if filepath.Base(filepath.Dir(filepath.Dir(onPath))) == "uah" && strings.Contains(filepath.ToSlash(onPath), "/.git/") {
		onPath = "" // a launcher must not lead to itself
	}
	return cmp.Or(onPath, beside)
}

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
