package inline

import "strings"

// Awk returns the actions of an awk program: its commands, redirections and uses of the environment.
func Awk(program string) []Action {
	if !strings.ContainsAny(program, "<>|") && !strings.Contains(program, "system") && !strings.Contains(program, "ENVIRON") {
		return nil
	}
	r := &reader{language: "awk", tokens: scan("awk", program), vars: map[string]value{}}
	printing := false
	for len(r.tokens) > 0 {
		t, next := r.peek(0), r.peek(1)
		r.skip(1)
		switch {
		case t.kind == identifier && t.value == "system" && r.accept("("):
			r.do("shell", r.concatenation())
		case t.kind == identifier && t.value == "ENVIRON":
			r.environment()
		case t.kind == identifier && strings.HasPrefix(t.value, "print"):
			printing = true
		case t.is(";") || t.is("}") || t.is("\n"):
			printing = false
		case t.is(">") && printing && next.kind == text:
			r.do("write", r.concatenation())
		case t.is("|") && printing && next.kind == text:
			r.do("shell", r.concatenation())
		case t.is("<") && next.kind == text && strings.Contains(program, "getline"):
			r.do("read", r.concatenation())
		case t.kind == text && next.is("|") && r.peek(1).value == "getline":
			r.do("shell", t.value)
		}
	}
	return r.actions
}

// concatenation reads awk's strings and variables that stand side by side.
func (r *reader) concatenation() string {
	var b strings.Builder
	for ; r.peek(0).kind != punctuation; r.skip(1) {
		if t := r.peek(0); t.kind == text {
			b.WriteString(t.value)
		} else {
			b.WriteString(Unknown)
		}
	}
	return b.String()
}

// Sed returns the actions of a sed script: the commands r, w and e, and the flags of s that match them.
func Sed(script string) (actions []Action) {
	for len(script) > 0 {
		command, rest := script[0], script[1:]
		line, after, _ := strings.Cut(rest, "\n")
		switch command {
		case '/':
			rest = pastDelimiters(script, 1)
		case '\\':
			rest = pastDelimiters(rest, 1)
		case 's', 'y':
			rest = strings.TrimLeft(pastDelimiters(rest, 2), "gpiImM0123456789")
		case 'a', 'i', 'c', '#':
			for strings.HasSuffix(line, `\`) {
				line, after, _ = strings.Cut(after, "\n")
			}
			rest = after
		case 'b', 't', 'T', ':':
			_, rest, _ = strings.Cut(strings.Replace(rest, "\n", ";", 1), ";")
		case 'r', 'R':
			actions, rest = append(actions, Action{"read", []string{strings.TrimSpace(line)}}), after
		case 'w', 'W':
			actions, rest = append(actions, Action{"write", []string{strings.TrimSpace(line)}}), after
		case 'e':
			if strings.Trim(line, " ;}") == "" {
				line = Unknown
			}
			actions, rest = append(actions, Action{"shell", []string{line}}), after
		}
		script = rest
	}
	return actions
}

// pastDelimiters returns what follows n more of the delimiter that text starts with.
func pastDelimiters(text string, n int) string {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			if n--; n == 0 {
				return text[i+1:]
			}
		}
	}
	return ""
}
