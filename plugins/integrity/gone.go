package integrity

import (
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/excerpt"
)

// goneSigns are how Python, JavaScript and Java say that a name, or a way to call it, does not exist.
var goneSigns = []string{
	"NameError", "ImportError", "ModuleNotFoundError", "has no attribute", "does not have the attribute",
	"unexpected keyword argument", "required positional argument", "required keyword-only argument", "positional argument but", "positional arguments but",
	"is not a function", "is not a constructor", "is not defined", "Cannot find module", "Cannot find package", "Could not locate module",
	"does not provide an export named", "Named export '", "Failed to load url", "Failed to resolve import", "does not exist in the provided object",
	"NoSuchMethodError", "NoSuchMethodException", "ClassNotFoundException",
}

func saysGone(output string) bool {
	return containsAny(output, goneSigns...) && !strings.Contains(output, "'NoneType' object has no attribute")
}

// namesGoneCode reports whether a test failed by naming code that is gone.
// The same error from inside the code under test is an ordinary failure.
func namesGoneCode(output string) bool {
	if reason := excerpt.Reason(output); !saysGone(reason) || strings.Contains(reason, "AssertionError") {
		return false
	}
	frame, found := excerpt.Innermost(output)
	return !found || containsAny(strings.ToLower(frame.File), "test", "spec")
}
