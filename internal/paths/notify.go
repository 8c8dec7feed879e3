package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// Agreed, in the user's configuration folder, holds what the user lets each repository's rules run or post to.
	Agreed = "agreed"
	// Settings, in the same folder, is the user's own configuration, as config.cue, .yaml or .json.
	Settings = "config"
	// Secrets, in the same folder, holds webhooks' addresses and signing secrets. Reading it counts as reading a credential.
	Secrets = "secrets"
	// Notified, in the user's state folder, holds what each destination was last sent, and how that went.
	Notified = "notified"
)

// System returns the folder of the floor that binds every repository on this machine.
func System() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), folder)
	}
	return "/etc/" + folder
}
