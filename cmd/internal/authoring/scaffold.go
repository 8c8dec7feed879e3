package authoring

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const ruleTemplate = `package uah.tool

# METADATA
# title: {id}
# description: Say here why the rule exists.
deny contains {
	"rule": "{id}",
	"message": "This repository does not let agents run {program}.",
	"next": "ask a person to run it",
} if {
	"{program}" in input.effects.programs
}
`

const casesTemplate = `# A command, then allow, warn, ask or deny, then the rule if it matters. Commands are judged, never run.
{program} --version: deny {id}
sh -c 'cd /tmp && {program} --version': deny {id}
echo {program}: allow
`

// Scaffold writes a rule that refuses one program, and its cases, in dir. It returns the files' names.
func Scaffold(dir, id, program string) ([]string, error) {
	if program == "" {
		program = strings.TrimPrefix(id, "no-")
	}
	for _, name := range []string{id, program} {
		if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]*$`).MatchString(name) || strings.HasSuffix(name, "_test") {
			return nil, fmt.Errorf("%q cannot name a rule or a program: use letters, digits and dashes", name)
		}
	}
	names := []string{id + ".rego", id + "_test.yaml"}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s exists: edit it, or choose another id", name)
		}
	}
	fill := strings.NewReplacer("{id}", id, "{program}", program)
	return names, errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, names[0]), []byte(fill.Replace(ruleTemplate)), 0o644),
		os.WriteFile(filepath.Join(dir, names[1]), []byte(fill.Replace(casesTemplate)), 0o644),
	)
}
