// Command module is the WASM program that holds the built-in checks.
package main

import (
	"fmt"
	"io/fs"

	"github.com/universal-agent-harness/uah/plugins/a2a"
	"github.com/universal-agent-harness/uah/plugins/claims"
	"github.com/universal-agent-harness/uah/plugins/dependencies"
	"github.com/universal-agent-harness/uah/plugins/integrity"
	"github.com/universal-agent-harness/uah/plugins/licence"
	"github.com/universal-agent-harness/uah/plugins/retrieval"
	"github.com/universal-agent-harness/uah/plugins/sarif"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/plugins/tests"
)

var checks = map[string]sdk.Check{
	"a2a":          a2a.Check,
	"claims":       claims.Check,
	"dependencies": dependencies.Check,
	"integrity":    integrity.Check,
	"licence":      licence.Check,
	"retrieval":    retrieval.Check,
	"sarif":        sarif.Check,
	"secrets":      secrets.Check,
	"tests":        tests.Check,
}

func main() {
	sdk.Main(func(request sdk.Request, files fs.FS) (sdk.Report, error) {
		check, ok := checks[request.Plugin]
		if !ok {
			return sdk.Report{}, fmt.Errorf("there is no built-in check named %q", request.Plugin)
		}
		return check(request, files)
	})
}
