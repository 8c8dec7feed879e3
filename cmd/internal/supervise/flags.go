package supervise

import (
	"os"
	"slices"
	"strings"
)

// Parse reads the arguments of "exec". It takes only those that run a command, in their plain form.
func Parse(args []string) (call Call, ok bool) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" {
		flag, value, joined := strings.Cut(args[0], "=")
		if args = args[1:]; !joined && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		switch flag {
		case "--runtime":
			call.Runtime = value
		case "--session":
			call.Session = value
		case "--line":
			call.Line = value
		case "--write":
			call.Write = append(call.Write, value)
		default:
			return Call{}, false
		}
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	call.Argv = slices.Clone(args)
	return call, len(call.Argv) > 0
}

// Main is "uah-hook exec". It leaves --plan, --help and mistakes to uah.
func Main(uah string, args []string) int {
	if call, ok := Parse(args); ok {
		return Run(uah, call)
	}
	return notStarted(become(slices.Concat([]string{uah, "exec"}, args), os.Environ()))
}
