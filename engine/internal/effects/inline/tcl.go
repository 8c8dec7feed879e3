package inline

import (
	"strings"

	"github.com/universal-agent-harness/uah/internal/patterns"
)

var (
	tclStart  = patterns.Lazy(`(?m)(?:^|[;{\[])[ \t]*(?:spawn|exec|system)(?:[ \t]+-[\w-]+)*[ \t]+((?:"[^"\n]*"|\{[^{}\n]*\}|[^;\n\]}])+)`)
	tclBraces = patterns.Lazy(`(^|\s)\{([^{}']*)\}`)
)

// tclCommands finds the programs that Tcl or Expect starts. Their words are quoted as a shell's are, or with braces.
func tclCommands(code string) (actions []Action) {
	for _, match := range tclStart().FindAllStringSubmatch(code, -1) {
		actions = append(actions, Action{"shell", []string{strings.TrimSpace(tclBraces().ReplaceAllString(match[1], "$1'$2'"))}})
	}
	return actions
}
