package effects

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Stand-ins for text that is unknown but can be neither a flag nor a path of
// several parts, such as a process id or a date.
const (
	someNumber = "0"
	someName   = "_"
)

// fields expands words as the shell does for a command's arguments.
func (a *Analysis) fields(words ...*syntax.Word) []string {
	b := fieldBuilder{a: a, done: make([]string, 0, len(words))}
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
			b.done = append(b.done, text)
			continue
		}
		for _, variant := range a.braces(word) {
			b.word(variant)
		}
	}
	return b.done
}

func (a *Analysis) braces(word *syntax.Word) []*syntax.Word {
	split := *word // SplitBraces rewrites its word, which a loop will visit again.
	if !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	var variants []*syntax.Word
	for variant, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(variants) == maxWords {
			a.unresolved("a brace expansion this large")
			break
		}
		variants = append(variants, variant)
	}
	return variants
}

// A fieldBuilder joins the parts of a word, and splits and globs what is not quoted.
type fieldBuilder struct {
	a    *Analysis
	done []string
	// text is the field so far; pattern is the same with its quoted parts escaped.
	text, pattern []byte
	started, wild bool
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (b *fieldBuilder) quoted(text string) {
	b.text, b.pattern, b.started = append(b.text, text...), append(b.pattern, globEscaper.Replace(text)...), true
}

func (b *fieldBuilder) bare(text string) {
	b.text, b.pattern = append(b.text, text...), append(b.pattern, text...)
	b.started = b.started || text != ""
	b.wild = b.wild || strings.ContainsAny(text, "*?[")
}

func (b *fieldBuilder) end() {
	switch {
	case len(b.text) > maxCommandBytes || len(b.done) > maxEntries:
		b.a.giveUp("an expansion this large")
	case b.wild:
		matches := b.a.glob(string(b.pattern), string(b.text))
		if len(matches) > 1 {
			b.a.firstOfSeveral = append(b.a.firstOfSeveral, matches[0])
		}
		b.done = append(b.done, matches...)
	case b.started:
		b.done = append(b.done, string(b.text))
	}
	b.text, b.pattern, b.started, b.wild = b.text[:0], b.pattern[:0], false, false
}

func (b *fieldBuilder) word(word *syntax.Word) {
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.literal(part.Value, i == 0)
		case *syntax.SglQuoted, *syntax.ProcSubst:
			b.quoted(b.a.part(part))
		case *syntax.DblQuoted:
			b.doubleQuoted(part)
		default:
			b.split(b.a.part(part))
		}
	}
	b.end()
}

func (b *fieldBuilder) literal(text string, first bool) {
	if first {
		var home string
		if home, text = b.a.tilde(text); home != "" {
			b.quoted(home)
		}
	}
	for {
		before, after, escaped := strings.Cut(text, `\`)
		b.bare(before)
		if !escaped || after == "" {
			return
		}
		b.quoted(after[:1])
		text = after[1:]
	}
}

func (b *fieldBuilder) doubleQuoted(quoted *syntax.DblQuoted) {
	b.started = b.started || len(quoted.Parts) == 0
	for _, part := range quoted.Parts {
		param, ok := part.(*syntax.ParamExp)
		if !ok || !spreads(param) {
			b.quoted(b.a.quoted([]syntax.WordPart{part}, "$`\\\""))
			continue
		}
		for i, element := range b.a.param(param) {
			if i > 0 {
				b.end()
			}
			b.quoted(element)
		}
	}
}

func (b *fieldBuilder) split(text string) {
	separators := strings.Join(b.a.variable("IFS"), "")
	for {
		i := strings.IndexAny(text, separators)
		if i < 0 {
			b.bare(text)
			return
		}
		b.bare(text[:i])
		b.end()
		text = text[i+1:]
	}
}

// tilde splits a leading ~ or ~user from text, as the folder that it names.
func (a *Analysis) tilde(text string) (home, rest string) {
	if !strings.HasPrefix(text, "~") {
		return "", text
	}
	user, _, _ := strings.Cut(text[1:], "/")
	rest = text[1+len(user):]
	switch user {
	case "":
		return a.value("HOME"), rest
	case "+":
		return a.dir, rest
	case "-":
		return a.value("OLDPWD"), rest
	case path.Base(a.places.Home):
		return a.places.Home, rest
	case "root":
		return "/root", rest
	}
	return "/home/" + user, rest
}

// text expands a word where the shell neither splits nor globs, as in an assignment.
func (a *Analysis) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var b strings.Builder
	for i, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			b.WriteString(a.part(part))
			continue
		}
		home, rest := "", lit.Value
		if i == 0 {
			home, rest = a.tilde(rest)
		}
		b.WriteString(home + unescape(rest, ""))
	}
	return b.String()
}

func (a *Analysis) texts(words []*syntax.Word) {
	for _, word := range words {
		a.text(word)
	}
}

// quoted expands parts in which a backslash escapes only the given characters.
func (a *Analysis) quoted(parts []syntax.WordPart, escapable string) string {
	var b strings.Builder
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			b.WriteString(unescape(lit.Value, escapable))
		} else {
			b.WriteString(a.part(part))
		}
	}
	return b.String()
}

// unescape drops the backslash before the given characters, or before any if none is given.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// escapes decodes \n, \x41 and their kin, as $'…' and echo -e do.
func (a *Analysis) escapes(text string) string {
	decoded, _, err := expand.Format(nil, strings.ReplaceAll(text, "%", "%%"), nil)
	if err != nil {
		return a.unknown(text, text)
	}
	if known(text) {
		return withoutHoles(decoded)
	}
	return decoded
}

func (a *Analysis) part(part syntax.WordPart) string {
	switch part := part.(type) {
	case *syntax.SglQuoted:
		if part.Dollar {
			return a.escapes(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		return a.quoted(part.Parts, "$`\\\"")
	case *syntax.ParamExp:
		return strings.Join(a.param(part), " ")
	case *syntax.CmdSubst:
		return strings.TrimRight(a.subshell(func() string {
			if len(part.Stmts) == 1 {
				stages, _ := plainPipeline(part.Stmts[0])
				a.capturing = stages == 1
			}
			return a.list(part.Stmts, "")
		}), "\n")
	case *syntax.ArithmExp:
		a.substitutions(part.X)
		return someNumber
	case *syntax.ProcSubst:
		return a.processSubstitution(part)
	case *syntax.ExtGlob:
		return "*"
	}
	return a.unknown("an expansion")
}

func (a *Analysis) processSubstitution(part *syntax.ProcSubst) string {
	stdin := ""
	if part.Op == syntax.CmdOut {
		stdin = a.unknown("the output of another command")
	}
	out := a.subshell(func() string { return a.list(part.Stmts, stdin) })
	name := "/dev/fd/" + strconv.Itoa(len(a.contents)+63)
	a.contents[name] = out
	return name
}
