package inline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// expression reads operands joined by the operators that build strings and paths.
func (r *reader) expression() value {
	if r.depth++; r.depth > maxNesting {
		r.do("evaluate")
		r.tokens = nil
	}
	defer func() { r.depth-- }()
	v := r.operand()
	for {
		switch {
		case r.accept("+"):
			v = join(v, "", r.operand())
		case r.accept("/"):
			v = join(v, "/", r.operand())
		case r.accept("%"):
			v = value{texts: []string{strings.NewReplacer("%s", Unknown, "%d", "0").Replace(v.first())}}
		default:
			return v
		}
	}
}

func (v value) first() string {
	if len(v.texts) == 0 {
		return Unknown
	}
	return v.texts[0]
}

func join(x value, between string, y value) value {
	if x.list && y.list {
		return value{texts: slices.Concat(x.texts, y.texts)[:min(len(x.texts)+len(y.texts), maxAlternatives)], list: true}
	}
	if n := len(x.texts) * len(y.texts); n == 0 || n > maxAlternatives || len(x.first())+len(y.first()) > maxValueBytes {
		return unknown()
	}
	var joined value
	for _, left := range x.texts {
		for _, right := range y.texts {
			if between == "/" && strings.HasPrefix(right, "/") {
				joined.texts = append(joined.texts, right)
			} else {
				joined.texts = append(joined.texts, left+between+strings.ReplaceAll(right, Glob, Unknown))
			}
		}
	}
	return joined
}

func (r *reader) operand() value {
	t, v := r.peek(0), unknown()
	switch {
	case t.kind == text:
		r.skip(1)
		v = value{texts: []string{t.value}}
	case t.kind == template:
		r.skip(1)
		v = r.interpolate(t.value)
	case t.kind == backtick:
		r.skip(1)
		r.do("shell", r.interpolate(t.value).first())
	case t.kind == identifier && (t.value == "await" || t.value == "new"):
		r.skip(1)
		return r.expression()
	case t.kind == identifier:
		r.skip(1)
		v = r.named(t.value)
	case r.accept("!"): // Only whether it is set is shown.
		defer r.mention()()
		r.expression()
		return v
	case r.accept("["):
		v = value{list: true}
		for _, element := range r.arguments("]").values {
			v.texts = append(v.texts, element.texts...)
		}
	case r.accept("("):
		if inner := r.arguments(")").values; len(inner) > 0 {
			v = value{list: len(inner) > 1 || inner[0].list, name: inner[0].name}
			for _, element := range inner {
				v.texts = append(v.texts, element.texts...)
			}
		}
	default:
		return v
	}
	if len(v.texts) > maxAlternatives {
		v = unknown()
	}
	return r.suffixes(v)
}

func (r *reader) named(name string) value {
	if original, ok := r.renamed[name]; ok {
		name = original
	}
	v, ok := r.vars[name]
	if !ok {
		v = unknown()
	}
	if v.name == "" {
		v.name = name
	}
	return v
}

// suffixes reads the members, calls and indexes that follow an operand.
func (r *reader) suffixes(v value) value {
	for {
		if r.isEnvironment(v.name) {
			v = r.environment()
		}
		switch next := r.peek(0); {
		case next.is(".") && r.peek(1).kind == identifier:
			member := r.peek(1).value
			r.skip(2)
			if member == "parent" {
				v = join(v, "/", value{texts: []string{".."}})
			}
			v.name += "." + member
		case next.is(".") && (r.language == "perl" || r.language == "php"):
			r.skip(1)
			return join(v, "", r.expression())
		case (v.name == "bool" || v.name == "Boolean" || v.name == "len") && r.accept("("):
			done := r.mention()
			r.arguments(")")
			done()
			return unknown()
		case r.accept("("):
			v = r.call(v, r.arguments(")"))
		case (v.name == "$" || v.name == "Bun.$") && r.language == "javascript" && next.kind == template: // Bun's and zx's shell
			r.skip(1)
			r.do("shell", r.interpolate(next.value).first())
			v = value{texts: []string{Unknown}, name: "result"}
		case strings.HasSuffix(v.name, ".argv") && next.is("[") && r.peek(2).is("]"):
			v = r.argument(r.peek(1).value)
			r.skip(3)
		case r.accept("["):
			v = value{texts: []string{Unknown}, name: v.name + "." + r.arguments("]").at(0).first()}
		case !r.needsBrackets() && v.name != "" && programs.Listed("(call)", "."+v.name) && !next.is("."):
			if next.kind == punctuation {
				return r.call(v, arguments{})
			}
			return r.call(v, r.arguments(";"))
		case v.name == "eval": // Handed to another function, to be called with anything.
			r.do("evaluate")
			return v
		default:
			return v
		}
	}
}

// needsBrackets is false for languages, such as Ruby and Perl, that call a function by its bare name.
func (r *reader) needsBrackets() bool { return r.language == "python" || r.language == "javascript" }

func (r *reader) isEnvironment(name string) bool {
	if r.needsBrackets() {
		return name == "os.environ" || name == "process.env" || name == "Bun.env"
	}
	return name == "ENV" || name == "$ENV" || name == "$_ENV"
}

// argument returns one of the program's own arguments, which count from 1.
func (r *reader) argument(index string) value {
	if n, err := strconv.Atoi(index); err == nil && r.language == "python" && n >= 1 && n <= len(r.args) {
		return value{texts: r.args[n-1 : n]}
	}
	return unknown()
}

// environment reads what follows os.environ or process.env: one variable, or all of them.
func (r *reader) environment() value {
	var name string
	switch first, second := r.peek(0), r.peek(1); {
	case first.is(".") && r.peek(2).is("(") && r.peek(3).kind >= text:
		name = r.peek(3).value
		r.skip(3)
		r.arguments(")")
	case (first.is("[") || first.is("(") || first.is("{")) && (second.kind >= text || first.is("{")):
		name = second.value
		r.skip(1)
		r.arguments(map[string]string{"[": "]", "(": ")", "{": "}"}[first.value])
	case first.is(".") && (second.value == "copy" || second.value == "keys" || second.value == "update"), r.mentionOnly:
		return unknown()
	case first.is(".") && !r.peek(2).is("(") && r.language == "javascript":
		name = second.value
		r.skip(2)
	default:
		r.do("environment")
		return unknown()
	}
	switch {
	case name == "HOME":
		return value{texts: []string{Home}}
	case name == "TMPDIR":
		return value{texts: []string{Temp}}
	case !r.peek(0).is("=") && !r.mentionOnly:
		r.do("environment", name)
	}
	return unknown()
}

// interpolate fills a template with the variables that it names.
func (r *reader) interpolate(text string) value {
	v := value{texts: []string{""}}
	for {
		start := strings.IndexAny(text, "{$")
		if start < 0 {
			return join(v, "", value{texts: []string{text}})
		}
		literal, rest := strings.TrimSuffix(text[:start], "#"), strings.TrimLeft(text[start:], "${")
		end := strings.IndexByte(rest, '}')
		if !strings.Contains(text[start:len(text)-len(rest)], "{") || end < 0 {
			end = 0
			for end < len(rest) && isWordByte(rest[end]) {
				end++
			}
			rest = "$" + rest[:end] + "}" + rest[end:]
			end++
		}
		outer := r.tokens
		r.tokens = scan(r.language, rest[:end])
		v = join(join(v, "", value{texts: []string{literal}}), "", r.expression())
		r.tokens, text = outer, rest[end+1:]
	}
}
