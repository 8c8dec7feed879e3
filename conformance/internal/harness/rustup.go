package harness

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// "rustup" lets cargo find its installed toolchain, which a case's new HOME would hide.
func init() {
	commands["rustup"] = func(ts *testscript.TestScript, negated bool, args []string) {
		usage(ts, !negated && len(args) == 0, "rustup")
		home, err := os.UserHomeDir()
		ts.Check(err)
		ts.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
	}
}
