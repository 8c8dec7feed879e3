package inline

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// arguments is what stands between a call's brackets.
type arguments struct {
	values []value
	// mode is what a named argument gives as a file's mode.
	mode string
	// texts holds every string among them, however it is nested or named.
	texts []string
	// given is false if the brackets are empty.
	given bool
}

func (a arguments) at(i int) value {
	if i < len(a.values) {
		return a.values[i]
	}
	return unknown()
}

func (r *reader) arguments(closer string) (args arguments) {
	start := r.tokens
	// In a comprehension the loop comes after what it feeds, so it is read first.
	if at := r.comprehension(); at > 0 {
		r.tokens = start[at:]
		r.statement()
		r.tokens = start
	}
	fresh := true
	for len(r.tokens) > 0 && !r.accept(closer) && (closer != ";" || !r.peek(0).is("\n")) {
		if r.accept(",") {
			fresh = true
		} else if !r.accept("\n") {
			r.argumentInto(&args, fresh)
			fresh, args.given = false, true
		}
	}
	for _, t := range start[:max(len(start)-len(r.tokens), 0)] {
		if t.kind >= text {
			args.texts = append(args.texts, t.value)
		}
	}
	return args
}

// argumentInto reads part of an argument; only the first part is its value.
func (r *reader) argumentInto(args *arguments, first bool) {
	name := r.peek(0).value
	if !first || r.language != "python" || !r.peek(1).is("=") || name == "env" {
		if v := r.statement(); first && name != "env" {
			args.values = append(args.values, v)
		}
		return
	}
	r.skip(2)
	switch v := r.expression(); name {
	case "mode":
		args.mode = v.first()
	case "file", "path", "args", "src", "dst", "url":
		args.values = append(args.values, v)
	}
}

func (r *reader) comprehension() int {
	depth := 0
	for i, t := range r.tokens[:min(len(r.tokens), maxNesting)] {
		switch {
		case r.language != "python" || r.depth > 4 || depth < 0:
			return 0
		case t.is("(") || t.is("["):
			depth++
		case t.is(")") || t.is("]"):
			depth--
		case depth == 0 && t.kind == identifier && t.value == "for":
			return i
		}
	}
	return 0
}

// call records what a function does, and returns its value.
func (r *reader) call(callee value, args arguments) value {
	if passed, own := r.passed[callee.name]; own {
		for i, arg := range args.values {
			if i == len(passed) {
				passed = append(passed, value{name: arg.name})
			}
			if passed[i].texts = append(passed[i].texts, arg.texts...); len(passed[i].texts) > maxAlternatives {
				passed[i] = unknown()
			}
		}
		r.passed[callee.name] = passed
		return value{texts: []string{Unknown}, name: "result"}
	}
	if callee.name == "exec" && r.language != "python" {
		callee.name = "system"
	}
	verbs := programs.Classify("(call)", "."+strings.TrimPrefix(callee.name, "."))
	if len(verbs) == 0 || slices.Contains(verbs, "bare") && args.given {
		return value{texts: []string{Unknown}, name: "result"}
	}
	subject, rest := args.at(0), args.values[min(1, len(args.values)):]
	// Path("a").unlink() acts on its receiver, and os.unlink("a") on its argument.
	if slices.Contains(verbs, "method") || len(args.values) == 0 || callee.first() != Unknown && slices.Contains(verbs, "either") {
		subject, rest = callee, args.values
	}
	if result, ok := compute(verbs[0], subject, rest, args); ok {
		return result
	}
	r.act(verbs[0], callee, subject, rest, args)
	return value{texts: []string{Unknown}, name: "result"}
}

// compute returns the value of a function that only builds a path.
func compute(verb string, subject value, rest []value, args arguments) (value, bool) {
	switch verb {
	case "path":
		for _, part := range rest {
			subject = join(subject, "/", part)
		}
	case "same":
	case "import":
		return value{texts: []string{Unknown}, name: strings.TrimPrefix(subject.first(), "node:")}, true
	case "home":
		subject = value{texts: []string{Home}}
	case "temp":
		subject = value{texts: []string{Temp + "/tmp"}}
	case "cwd":
		subject = value{texts: []string{"."}}
	case "glob":
		subject = join(value{texts: []string{Glob}}, "", subject)
	case "children", "descendants":
		pattern := "*"
		if len(rest) > 0 {
			pattern = rest[0].first()
		}
		if verb == "descendants" {
			pattern = "**/" + pattern
		}
		subject = value{texts: []string{Glob + path.Join(subject.first(), pattern)}}
	case "member":
		return value{texts: []string{Unknown}, name: subject.name + "." + args.at(1).first()}, true
	case "split", "words":
		if verb == "split" && len(args.values) > 0 {
			return unknown(), true
		}
		return value{texts: strings.Fields(subject.first()), list: true}, true
	default:
		return subject, false
	}
	return value{texts: subject.texts, list: subject.list && verb == "same", name: "pathname"}, true
}

func (r *reader) act(verb string, callee, subject value, rest []value, args arguments) {
	second := unknown()
	if len(rest) > 0 {
		second = rest[0]
	}
	switch verb {
	case "open":
		r.open(subject, rest, args)
	case "read":
		r.read(subject)
	case "dotenv":
		r.do("read", append(args.texts, ".env")[0])
	case "copy", "move":
		if verb == "copy" {
			r.read(subject)
		} else {
			r.do("move", subject.texts...)
		}
		r.do("write", second.texts...)
	case "spawn":
		r.spawn(subject, rest)
	case "evaluate":
		if r.evaluations++; len(subject.texts) == 1 && !strings.Contains(subject.first(), Unknown) && r.evaluations <= maxEvaluations {
			outer := r.tokens
			for r.tokens = scan(r.language, subject.first()); len(r.tokens) > 0; {
				r.statement()
			}
			r.tokens = outer
		} else {
			r.do("evaluate")
		}
	case "contact", "upload":
		if slices.ContainsFunc(args.texts, changesServer) {
			verb = "upload"
		}
		r.do(verb, subject.first())
	case "variable":
		if !r.mentionOnly {
			r.do("environment", subject.first())
		}
	case "sql":
		if IsSQL(subject.first()) {
			r.do("sql", subject.texts...)
		}
	case "listen":
		if slices.Contains(args.texts, "0.0.0.0") || subject.list && subject.first() == "" {
			r.do("listen", "0.0.0.0")
		}
	case "mention":
		if subject.first() != Unknown {
			r.do(verb, subject.texts...)
		}
	case "write", "delete", "mkdir", "tree", "chdir":
		r.do(verb, subject.texts...)
	default:
		r.do(verb, strings.TrimPrefix(callee.name, "result."))
	}
}

func changesServer(method string) bool {
	return slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method))
}

func (r *reader) read(file value) {
	r.readsUnknown = r.readsUnknown || strings.Contains(strings.Join(file.texts, ""), Unknown)
	r.do("read", file.texts...)
}

func (r *reader) open(file value, rest []value, args arguments) {
	mode := args.mode
	if len(rest) > 0 {
		mode = rest[0].first()
	}
	writes := strings.ContainsAny(mode, "wax+"+Unknown)
	if r.language == "perl" && len(rest) > 0 { // open(HANDLE, ">", FILE) or open(HANDLE, ">FILE")
		file = value{texts: []string{strings.TrimLeft(rest[len(rest)-1].first(), "<>+ ")}}
		writes = strings.Contains(mode, ">")
	}
	if writes {
		r.do("write", file.texts...)
	} else {
		r.read(file)
	}
}

// spawn records a child process, given as a line for the shell or as words.
func (r *reader) spawn(command value, rest []value) {
	argv := slices.Clone(command.texts)
	for _, more := range rest {
		if more.list || r.language != "javascript" && r.language != "python" {
			argv = append(argv, more.texts...)
		}
	}
	if command.list || len(argv) > len(command.texts) {
		r.do("run", argv...)
		return
	}
	for _, line := range command.texts {
		r.do("shell", line)
	}
}
