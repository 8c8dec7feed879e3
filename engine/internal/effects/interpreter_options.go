package effects

import (
	"slices"
	"strings"
)

// interpreterOptions notes code in a variable that gives options to every Perl or Node that the call starts.
func (a *Analysis) interpreterOptions(kind, name, value string) {
	holdsCode := strings.Contains(value, "data:") // Node imports a module that a URL spells out.
	if kind == "perl-options" {
		holdsCode = slices.ContainsFunc(strings.Fields(value), isPerlCode)
	}
	if holdsCode {
		a.unresolved("the code in " + name)
	}
}

// isPerlCode reports whether an option holds more than a module's name and its arguments.
// Perl pastes whatever follows -M or -d: into the program.
func isPerlCode(option string) bool {
	if strings.HasPrefix(option, "-I") {
		return false
	}
	module, args, _ := strings.Cut(option, "=")
	return !known(option) || strings.ContainsAny(module, ";(){}`\"'$@&|<>,") || strings.ContainsAny(args, ";{}`")
}
