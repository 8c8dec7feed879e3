package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// issuersOf returns the hosts that hand out a credential, by the words of its name or kind.
func issuersOf(name string) (patterns []string) {
	for _, word := range splitWords(name) {
		patterns = append(patterns, programs.Classify("(issuer)", word)...)
	}
	return patterns
}

func allMatch(hosts, patterns []string) bool {
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host string) bool {
		return !isLocalHost(host) && !slices.ContainsFunc(patterns, func(pattern string) bool { return programs.Match(pattern, host) })
	})
}

// ownsCredential reports whether every host is the issuer of a variable. Where the
// table lists no issuer, that is a host which the variable is named after, as ACME_TOKEN is after api.acme.com.
func ownsCredential(variable string, hosts []string) bool {
	if issuers := issuersOf(variable); len(issuers) > 0 && allMatch(hosts, issuers) {
		return true
	}
	words := splitWords(variable)
	return len(words) > 1 && len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host string) bool {
		labels := strings.Split(host, ".")
		owner := labels[max(len(labels)-2, 0)]
		impostor := len(labels) > 1 && programs.Listed("(issuer)", owner)
		return !isLocalHost(host) && (impostor || !slices.Contains(words[:len(words)-1], owner))
	})
}

// OnlyToIssuer reports whether a secret of a kind, such as "github-token", is
// used only to sign in, and the call reaches no host but the one that issued it.
func (e Effects) OnlyToIssuer(kind, value string) bool {
	holds := func(text string) bool { return strings.Contains(text, value) }
	return allMatch(slices.Concat(e.Facts["contact"], e.Facts["proxy"]), issuersOf(kind)) &&
		slices.ContainsFunc(e.credentials, holds) && !slices.ContainsFunc(e.payloads, holds)
}

// capture treats a token that a command prints into $(…) like one in a variable, which is revealed only if it is shown.
func (a *Analysis) capture(c *command) {
	if a.capturing && c.Is("token") && c.Does("reveal-secret") {
		c.Become("query")
		name := "$(" + c.Command + ")"
		c.print(a.hole(hole{label: name, taint: taint{variable: name}}))
		a.captured = true
		return
	}
	if a.captured && !c.Is("network") && !c.Is("silent") && c.Reader != "echo" && c.Reader != "printf" {
		a.revealCaptured(c.args...)
		if !c.Does("read") {
			a.revealCaptured(c.stdin)
		}
	}
}

// inheritCaptured reveals a captured token that is exported to a program which could make its own use of it.
func (a *Analysis) inheritCaptured(c *command) {
	if !a.captured || !slices.ContainsFunc(c.Facts, func(f programs.Fact) bool { return f.Kind != "read" && f.Kind != "query" && f.Kind != "collaborate" }) {
		return
	}
	for name, values := range a.vars {
		if !a.private[name] {
			a.revealCaptured(values...)
		}
	}
}

func (a *Analysis) revealCaptured(texts ...string) {
	for _, text := range texts {
		if t := a.taintOf(text); isCaptured(t) {
			a.Fact("reveal-secret", t.variable)
		}
	}
}

func isCaptured(t taint) bool { return strings.HasPrefix(t.variable, "$(") }
