package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// api follows gh api and its kin, whose method depends on their fields.
func (a *Analysis) api(c *command) {
	data := c.All("data")
	a.attach(c, data)
	method, endpoint := strings.ToUpper(c.Last("method")), c.Last("endpoint")
	endpoint, _, _ = strings.Cut(endpoint, "?")
	if method == "" && (len(data) > 0 || c.Last("send") != "") {
		method = "POST"
	}
	if method == "" || method == "GET" || method == "HEAD" {
		return
	}
	body := strings.Join(data, "\n") + "\n" + c.input + c.stdin
	if file := c.Last("send"); file != "" && file != "-" {
		body += a.read(file)
	}
	body = a.recall(body)
	switch kinds := programs.Classify("(discussion)", endpoint); {
	case endpoint == "graphql":
		a.graphQL(c, body)
	case !slices.Contains(kinds, strings.ToLower(method)):
		c.Become("deploy")
	case slices.Contains(kinds, "review") && (strings.Contains(body, "APPROVE") || !known(body) && !strings.Contains(body, "event=")):
		c.Become("publish")
	default:
		c.Become("collaborate")
	}
}

// graphQL judges a request by the mutations that it names.
func (a *Analysis) graphQL(c *command, body string) {
	_, mutation, mutates := strings.Cut(body, "mutation")
	if !mutates {
		// A query that is computed, or lies in a file that cannot be seen, may be any mutation.
		if _, query, named := strings.Cut(body, "query="); !named && !strings.Contains(body, "{") || named && !strings.Contains(knownPrefix(query), "{") {
			c.Become("deploy")
		}
		return
	}
	names := outerFields(mutation)
	if len(names) == 0 || strings.Contains(mutation, "APPROVE") ||
		slices.ContainsFunc(names, func(name string) bool { return !programs.Listed("(discussion-mutation)", name) }) {
		c.Become("deploy")
	} else {
		c.Become("collaborate")
	}
}

// graphQLToken matches a string, a comment, a name with its colon if it is an alias, or any other character.
var graphQLToken = lazyRegexp(`(?s)""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*|\w+(?:\s*:)?|[^\s,]`)

// outerFields returns what stands directly inside a GraphQL document's outer braces, apart from aliases and arguments.
func outerFields(document string) (names []string) {
	braces, brackets := 0, 0
	for _, token := range graphQLToken().FindAllString(document, -1) {
		switch {
		case token == "(":
			brackets++
		case token == ")":
			brackets--
		case brackets > 0, token[0] == '#':
		case token == "{":
			braces++
		case token == "}":
			braces--
		case braces == 1 && !strings.HasSuffix(token, ":"):
			names = append(names, token)
		}
	}
	return names
}
