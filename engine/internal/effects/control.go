package effects

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (a *Analysis) binary(cmd *syntax.BinaryCmd, stdin string) string {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		piped := a.subshell(func() string { return a.stmt(cmd.X, stdin) })
		if piped == "" {
			piped = "\n" // A pipe is there, though nothing is known to come through it.
		}
		return a.subshell(func() string { return a.stmt(cmd.Y, piped) })
	}
	if cmd.Op == syntax.OrStmt {
		return a.guard(cmd.X, stdin) + a.perhaps(func() string { return a.stmt(cmd.Y, stdin) })
	}
	var links []*syntax.Stmt
	first := &syntax.Stmt{Cmd: cmd}
	for and, ok := cmd, true; ok && and.Op == syntax.AndStmt && !first.Negated; and, ok = first.Cmd.(*syntax.BinaryCmd) {
		first, links = and.X, append(links, and.Y)
	}
	links = append(links, first)
	slices.Reverse(links)
	return a.chain(links, stdin)
}

// chain follows commands joined by &&. Each sees what those before it did, but
// once one may have failed, whatever follows the chain cannot count on the rest.
func (a *Analysis) chain(links []*syntax.Stmt, stdin string) string {
	inOrder := func(links []*syntax.Stmt, last bool) string {
		var out strings.Builder
		for i, link := range links {
			if last && i == len(links)-1 {
				out.WriteString(a.stmt(link, stdin))
			} else {
				out.WriteString(a.guard(link, stdin))
			}
		}
		return out.String()
	}
	i := slices.IndexFunc(links, mayFail)
	if i < 0 || i == len(links)-1 {
		return inOrder(links, true)
	}
	return inOrder(links[:i+1], false) + a.perhaps(func() string { return inOrder(links[i+1:], true) })
}

// guard follows a statement whose failure is provided for.
func (a *Analysis) guard(s *syntax.Stmt, stdin string) string {
	was := a.guarded
	a.guarded = true
	defer func() { a.guarded = was }()
	return a.stmt(s, stdin)
}

// mayFail is false for the statements that merely prepare for others.
func mayFail(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || s.Negated {
		_, declares := s.Cmd.(*syntax.DeclClause)
		return !declares || s.Negated
	}
	return len(call.Args) > 0 && !slices.Contains([]string{"cd", "pushd", "popd", "mkdir", "rm", "echo", "source", "set"}, call.Args[0].Lit())
}

// endLoop forgets a break or a continue. In a function it may have been a return.
func (a *Analysis) endLoop(left bool) {
	if a.shadowed == nil {
		a.left = left
	}
}

// loop follows a body twice: the second turn sees what the first made uncertain.
func (a *Analysis) loop(body func() string) string {
	return a.perhaps(body) + a.perhaps(body)
}

func (a *Analysis) forLoop(cmd *syntax.ForClause, stdin string) string {
	body := func() string { return a.list(cmd.Do, stdin) }
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		a.substitutions(cmd.Loop)
		return a.loop(body)
	}
	items := a.params
	if iter.InPos.IsValid() {
		items = a.fields(iter.Items...)
	}
	var out strings.Builder
	for _, item := range items {
		if a.exhausted() {
			break
		}
		a.set(iter.Name.Value, item)
		if a.left { // An earlier turn may have been the last.
			a.left = false
			out.WriteString(a.perhaps(body))
			a.left = true
		} else {
			out.WriteString(body())
		}
	}
	return out.String()
}
