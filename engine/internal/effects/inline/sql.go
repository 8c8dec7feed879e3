package inline

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Statements cuts a database client's input into statements, without their
// comments and quoted text and with single spaces between their words.
func Statements(input string) (statements []string) {
	var b strings.Builder
	end := func() {
		if words := strings.Fields(b.String()); len(words) > 0 {
			statements = append(statements, strings.Join(words, " "))
		}
		b.Reset()
	}
	for len(input) > 0 {
		n := 1
		switch c := input[0]; {
		case strings.HasPrefix(input, "--"):
			n = until(input, "\n")
		case strings.HasPrefix(input, "/*") && !strings.HasPrefix(input, "/*!"):
			n = min(until(input, "*/")+2, len(input))
			b.WriteByte(' ')
		case c == '\'' || c == '"' || c == '`':
			n = min(until(input, input[:1])+1, len(input))
			b.WriteString(" text ")
		case (c == '.' || c == '\\') && strings.TrimSpace(b.String()) == "":
			n = until(input, "\n") // The client's own command ends with its line.
		case c == ';':
			end()
		case c == '(':
			b.WriteString(" ( ")
		default:
			b.WriteByte(c)
		}
		input = input[n:]
	}
	end()
	return statements
}

// ClientCommands returns the actions of a database client's own commands, such as .shell and \o.
func ClientCommands(input string) (actions []Action) {
	for line := range strings.Lines(input) {
		command, rest, _ := strings.Cut(strings.Trim(line, " \t\n;"), " ")
		switch command {
		case ".shell", ".system", `\!`:
			actions = append(actions, Action{"shell", []string{rest}})
		case ".output", ".once", ".backup", ".save", `\o`:
			actions = append(actions, Action{"write", []string{strings.Trim(rest, `'"`)}})
		case ".read", ".restore", `\i`, `\gexec`:
			actions = append(actions, Action{Verb: "evaluate"})
		}
	}
	return actions
}

// IsSQL reports whether text starts as an SQL statement does.
func IsSQL(text string) bool {
	statements := Statements(text)
	if len(statements) == 0 {
		return false
	}
	verb, _, _ := strings.Cut(strings.ToLower(statements[0]), " ")
	return slices.Contains([]string{"select", "with", "insert", "update", "delete", "drop", "truncate", "alter", "create", "grant", "begin", "show", "explain"}, verb)
}

// quotedName matches a table's or column's name in double quotes or backticks, where a value cannot stand.
var quotedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)(\\b(?:select|from|join|into|update|table)\\s+|\\.|,\\s*)[\"`](\\w+)[\"`]")
})

// Words returns the keywords and names of each distinct statement, in lower case. No value is among them.
func Words(input string) (statements [][]string) {
	seen := map[string]bool{}
	for _, statement := range Statements(quotedName().ReplaceAllString(input, "$1$2")) {
		statement, _, _ = strings.Cut(strings.ToLower(statement), " values")
		words := strings.FieldsFunc(strings.ReplaceAll(statement, "*", " * "), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '*'
		})
		words = slices.DeleteFunc(words, func(word string) bool { return word == "text" || unicode.IsDigit(rune(word[0])) })
		if key := strings.Join(words, " "); len(words) > 0 && !seen[key] {
			seen[key], statements = true, append(statements, words)
		}
	}
	return statements
}
