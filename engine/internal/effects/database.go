package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// database follows a database client by the statements that it is given.
func (a *Analysis) database(c *command) {
	text := strings.Join(c.All("sql"), ";\n")
	if words := c.All("rest"); len(words) > 0 {
		text = strings.Join(words, " ")
	}
	for _, file := range c.All("statements") {
		if file != "-" {
			text += ";\n" + a.read(file)
		}
	}
	if text == "" {
		text = c.stdin
	}
	a.reachDatabases(c)
	for _, host := range c.All("server") {
		a.reach(c, host)
	}
	if text == "" {
		if !c.Is("tool") {
			a.unresolved("what is typed into " + c.program)
		}
		return
	}
	file := c.Last("store")
	if c.Is("embedded") && (file == "" || file == ":memory:" || known(file) && a.places.Locate(a.absolute(file)).Area == places.Temp) {
		a.dotCommands(c, text)
		a.markMatches(statementSecret(), text)
		c.Become("build")
		return
	}
	local := (len(c.hosts) == 0 || c.staysLocal()) && !slices.ContainsFunc(c.All("database"), isProduction)
	if !a.foreign(text, c.program) && a.statements(c, a.recall(text), local) && file != "" {
		if place := a.places.Locate(a.absolute(file)); place.Area != places.Repository || place.Is(places.Harness) {
			a.write(file)
		}
	} else if file != "" {
		a.read(file)
	}
}

// reachDatabases notes the hosts in the addresses of databases, where a plain name has none.
func (a *Analysis) reachDatabases(c *command) {
	for _, address := range c.All("database") {
		if strings.Contains(address, "://") || !known(address) {
			a.reach(c, address)
		} else if _, rest, ok := strings.Cut(" "+address, " host="); ok { // "host=db.example.com dbname=shop"
			host, _, _ := strings.Cut(rest, " ")
			a.reach(c, host)
		}
	}
}

// dotCommands follows the client's own commands that leave the database.
func (a *Analysis) dotCommands(c *command, text string) {
	a.perform(c, inline.ClientCommands(text))
}

// statements records what each statement does, and reports whether any changes data.
func (a *Analysis) statements(c *command, text string, local bool) (changes bool) {
	a.dotCommands(c, text)
	a.markMatches(statementSecret(), text)
	if !c.Is("key-value") {
		for _, words := range inline.Words(a.fill(text, func(*hole) string { return "''" })) {
			a.effects.Statements = append(a.effects.Statements, Statement{words, local})
		}
	}
	for _, statement := range inline.Statements(text) {
		if knownPrefix(statement) == "" {
			a.unresolved("the statements that " + c.program + " runs")
			continue
		}
		list := "(statement)"
		if c.Is("key-value") {
			list = "(key-value)"
		}
		for _, kind := range programs.Classify(list, strings.ReplaceAll(statement+" ", " ", "_")) {
			if changes = changes || kind != "query"; kind == "migrate" && !local {
				kind = "deploy"
			}
			verb, _, _ := strings.Cut(statement, " ")
			a.Fact(kind, c.program+" "+strings.ToUpper(verb))
		}
	}
	return changes
}
