package command

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// notFound matches the line by which a shell or a launcher says that the program
// it was to start is not installed. Many of them then exit with 1, as a failed test does.
var notFound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		// Shells, env and make.
		`^\S+: (line )?\d+: (exec: )?\S+: (command )?not found$`,
		`^\S*sh: \S+: (command )?not found$`,
		`^(\S+ )*command not found: \S+$`,
		`^\S*sh: ((line )?\d+: )?\S+: No such file or directory$`,
		`^\S*env: \S+: No such file or directory$`,
		`^g?make(\[\d+\])?: \S+: (No such file or directory|Command not found)$`,
		`^g?make(\[\d+\])?: \*\*\* .* Error 127$`,
		`is not recognized as (an internal or external command|the name of a cmdlet)`,
		// Node and its package managers.
		`Command "\S+" not found`,
		`\bspawn \S+ ENOENT\b`,
		`^npm (error|ERR!) (could not determine executable to run|npx canceled due to missing packages|code ENOTCACHED)`,
		`^Error: Cannot find module '\S*node_modules[/\\]\S+'$`,
		// A package that a folder imports, and not a file, is a loader such as tsx.
		`Cannot find package '\S+' imported from( \S*/| \.)?$`,
		`Couldn't find the node_modules state file`,
		// Python and its package managers.
		`^\S*python[\d.]*(\.exe)?: No module named \S+`,
		"^error: Failed to spawn: ",
		`^Command not found: \S+$`,
		`Command '\S+' is not found in your PATH`,
		`the command \S+ .*could not be found within PATH`,
		`^ImportError: Couldn't import Django`,
		`^pyenv: \S+: command not found$`,
		// Rust, Go, Java and PHP.
		"^error: no such (sub)?command: ",
		`^error: (rustup could not choose a version|toolchain '\S+' is not installed|'\S+' is not installed for the toolchain)`,
		`^go: no such tool `,
		`JAVA_HOME (is not set|environment variable is not defined correctly|is set to an invalid directory)`,
		`^Could not open input file: \S*vendor/bin/`,
	}, "|"))
})

// NotFound returns the last line of a command's output that says a program is not installed, or "".
// after is how many lines that are not blank follow it.
func NotFound(output string) (line string, after int) {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		line = strings.TrimSpace(line)
		if notFound().MatchString(line) {
			return line, after
		}
		if line != "" {
			after++
		}
	}
	return "", 0
}
