package launch

import (
	"slices"
	"strings"
)

// What a plan lets a command reach.
const (
	Open    = "open"
	Proxied = "proxy"
	Closed  = "none"
)

// Plan is what one command may do on this machine. Paths are absolute, and the longest one decides.
type Plan struct {
	// Tier is "full", "basic", "runtime" or "none". Why explains "none".
	Tier string `json:"tier"`
	Why  string `json:"why,omitempty"`
	// Digest is the SHA-256 of the rules' result, which names no user or machine.
	Digest string `json:"digest"`

	Write []string `json:"write"`
	// Make lists writable folders that are created first, such as a cache before the first install.
	Make     []string `json:"make"`
	ReadOnly []string `json:"read_only"`
	// Absent lists protected paths that may not be created.
	Absent []string `json:"absent"`
	Hide   []string `json:"hide"`
	// Empty lists folders that seem to hold nothing but what Read names.
	Empty []string `json:"empty"`
	// Read lists the exceptions to Hide and Empty.
	Read    []string `json:"read"`
	Sockets []string `json:"sockets"`

	// Scrub names the variables that the command does not get.
	Scrub []string `json:"scrub"`
	// Network is [Open], [Proxied] or [Closed]. Hosts lists what the proxy allows.
	Network string   `json:"network"`
	Hosts   []string `json:"hosts"`
	// Serve names the programs that get a plan of their own when the command starts them.
	Serve []string `json:"serve"`
}

// Getenv returns a variable of an environment. As in [os/exec], the last one of a name counts.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(variable, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:]
		}
	}
	return ""
}

// NameOf returns the name in "NAME=VALUE".
func NameOf(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

// Environ returns env without the scrubbed variables, and with the set ones in place of their namesakes.
func Environ(env, scrub, set []string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name := NameOf(variable)
		return slices.Contains(scrub, name) || slices.ContainsFunc(set, func(other string) bool { return NameOf(other) == name })
	})
	return append(kept, set...)
}
