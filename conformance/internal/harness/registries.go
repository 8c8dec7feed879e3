package harness

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

// "registries" lets npm and go reach their registries as the user's own do, which a case's new environment would prevent.
func init() {
	commands["registries"] = func(ts *testscript.TestScript, negated bool, args []string) {
		usage(ts, !negated && len(args) == 0, "registries")
		for _, name := range []string{"GOPROXY", "GOSUMDB", "npm_config_registry", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
			if value := os.Getenv(name); value != "" {
				ts.Setenv(name, value)
			}
		}
	}
}
