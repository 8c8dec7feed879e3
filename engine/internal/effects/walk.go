package effects

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// Where a command runs, if not on this machine.
const (
	onHost      = "host"
	inContainer = "container"
)

// A scope is the state of one shell. A subshell works on a copy.
type scope struct {
	places    *places.Map
	remote    string
	dir       string
	vars      map[string][]string
	params    []string
	functions map[string]*syntax.Stmt
	aliases   map[string]string
	wrappers  []string
	// private holds the variables that are not exported, and constant those that are read-only.
	private, constant map[string]bool
	// shadowed holds, inside a function, the caller's value of each variable that is local.
	shadowed map[string][]string
	// doubtful holds the functions of a parent shell, which this one has only if they were exported.
	doubtful map[string]*syntax.Stmt
	// left is set once a return, break or continue may have skipped what follows.
	left bool
	// capturing is set for the one command of a $(…), and typed for keys that are sent to a terminal.
	capturing, typed bool
	// mounts maps a container's folders to this machine's.
	mounts map[string]string
	// guarded is set while a failure would stop the commands that follow.
	guarded bool
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Command adds the effects of a command line. Of another shell's language,
// only what a POSIX shell would read the same way is followed.
func (a *Analysis) Command(language, line string) {
	if language != "" && language != "shell" && strings.ContainsAny(line, "$`\\(){},%^@") {
		a.unresolved("this " + language + " syntax")
		return
	}
	a.shown(a.source(withoutHoles(line), ""))
}

// source follows shell code in the current scope. Like every step of the walk,
// it takes the standard input and returns the standard output.
func (a *Analysis) source(code, stdin string) string {
	if len(code) > maxCommandBytes || tooDeep(code) {
		a.unresolved("a command line this long or this deeply nested")
		return ""
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(code), "")
	parsers.Put(parser)
	if err != nil {
		a.unresolved("shell code that does not parse (" + err.Error() + ")")
		return ""
	}
	return a.list(file.Stmts, stdin)
}

func parses(code string) bool {
	if len(code) > maxCommandBytes || tooDeep(code) {
		return true // Following it says that it is past a limit.
	}
	_, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	return err == nil
}

// tooDeep spots nesting that would cost the recursive parser its stack.
func tooDeep(code string) bool {
	const maxBrackets = 1000
	depth := 0
	for i := 0; i < len(code) && depth <= maxBrackets; i++ {
		switch code[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxBrackets
}

// subshell runs f on a copy of the scope.
func (a *Analysis) subshell(f func() string) string {
	saved := a.scope
	a.vars, a.functions, a.aliases = maps.Clone(a.vars), maps.Clone(a.functions), maps.Clone(a.aliases)
	a.private, a.constant, a.shadowed = maps.Clone(a.private), maps.Clone(a.constant), maps.Clone(a.shadowed)
	a.capturing = false
	defer func() { a.scope = saved }()
	return f()
}

// perhaps runs f, which may not run. What it changes is unknown afterwards,
// except for a variable that had no value before.
func (a *Analysis) perhaps(f func() string) string {
	dir, vars := a.dir, maps.Clone(a.vars)
	functions := maps.Clone(a.functions)
	out := f()
	for name, body := range a.functions {
		if _, shadows := programs.Name(name); shadows && functions[name] != body {
			a.unresolved("whether " + name + " is a function or the program")
		}
	}
	if a.dir != dir {
		a.dir = a.unknown("$PWD")
	}
	for name, before := range vars {
		if now := a.vars[name]; !slices.Equal(before, now) {
			a.set(name, a.unknown("$"+name, slices.Concat(before, now)...))
		}
	}
	return out
}

func (a *Analysis) list(stmts []*syntax.Stmt, stdin string) string {
	var out strings.Builder
	for i, stmt := range stmts {
		if a.left && i > 0 {
			a.left = false
			out.WriteString(a.perhaps(func() string { return a.list(stmts[i:], stdin) }))
			a.left = true
			break
		}
		if out.WriteString(a.stmt(stmt, stdin)); out.Len() > maxCommandBytes {
			rest := a.unknown("output", out.String())
			out.Reset()
			out.WriteString(rest)
		}
	}
	return out.String()
}

func (a *Analysis) exhausted() bool {
	if a.steps++; a.steps == maxSteps {
		a.giveUp("a command line that runs this many commands")
	}
	return a.steps >= maxSteps
}

// giveUp ends the walk, because a limit is reached.
func (a *Analysis) giveUp(what string) {
	if a.steps <= maxSteps {
		a.unresolved(what)
	}
	a.steps = maxSteps + 1
}

func (a *Analysis) stmt(s *syntax.Stmt, stdin string) string {
	if a.exhausted() {
		return ""
	}
	run := func() string {
		if len(s.Redirs) > 0 {
			return a.redirected(s, stdin)
		}
		return a.compound(s.Cmd, stdin)
	}
	if s.Background {
		return a.subshell(run)
	}
	return a.withoutShowing(s, run)
}

func (a *Analysis) compound(cmd syntax.Command, stdin string) string {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return a.call(cmd, stdin)
	case *syntax.BinaryCmd:
		return a.binary(cmd, stdin)
	case *syntax.Block:
		return a.list(cmd.Stmts, stdin)
	case *syntax.Subshell:
		return a.subshell(func() string { return a.list(cmd.Stmts, stdin) })
	case *syntax.IfClause:
		out := a.list(cmd.Cond, stdin) + a.perhaps(func() string { return a.list(cmd.Then, stdin) })
		if cmd.Else != nil {
			out += a.perhaps(func() string { return a.compound(cmd.Else, stdin) })
		}
		return out
	case *syntax.CaseClause:
		a.text(cmd.Word)
		var out strings.Builder
		for _, item := range cmd.Items {
			a.texts(item.Patterns)
			out.WriteString(a.perhaps(func() string { return a.list(item.Stmts, stdin) }))
		}
		return out.String()
	case *syntax.WhileClause:
		defer a.endLoop(a.left)
		return a.loop(func() string { return a.list(cmd.Cond, stdin) + a.list(cmd.Do, stdin) })
	case *syntax.ForClause:
		defer a.endLoop(a.left)
		return a.forLoop(cmd, stdin)
	case *syntax.FuncDecl:
		a.define(cmd)
	case *syntax.DeclClause:
		return a.declare(cmd)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return a.stmt(cmd.Stmt, stdin)
		}
	case *syntax.CoprocClause:
		return a.subshell(func() string { return a.stmt(cmd.Stmt, "") })
	case nil:
	default: // Tests and arithmetic act only through the substitutions in them.
		a.substitutions(cmd)
	}
	return ""
}

// substitutions follows the commands inside an expression, and forgets the
// variables that it assigns.
func (a *Analysis) substitutions(within syntax.Node) {
	syntax.Walk(within, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			a.part(node.(syntax.WordPart))
			return false
		case *syntax.BinaryArithm:
			if name, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
				a.set(name.Lit(), someNumber)
			}
		}
		return true
	})
}

// nested runs f one level further in, unless that is too deep.
func (a *Analysis) nested(f func() string) string {
	if a.depth >= maxDepth {
		a.unresolved("commands nested this deeply")
		return ""
	}
	a.depth++
	defer func() { a.depth-- }()
	return f()
}
