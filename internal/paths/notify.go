package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// Agreed is in the user's configuration folder, and holds what the user lets each repository's rules run or post to.
	Agreed = "agreed"
	// Settings is in the same folder, and is the user's own configuration, as config.cue, .yaml or .json.
	Settings = "config"
	// Secrets is in the same folder, and holds webhooks' addresses and signing secrets. Reading it counts as reading a credential.
	Secrets = "secrets"
	// Notified is in the user's state folder, and holds what each destination was last sent, and how that went.
	Notified = "notified"
)

// System returns the folder of the floor that binds every repository on this machine.
func System() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), folder)
	}
	return "/etc/" + folder
}
