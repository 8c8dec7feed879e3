package effects

import (
	"maps"

	"mvdan.cc/sh/v3/syntax"
)

func (a *Analysis) define(decl *syntax.FuncDecl) {
	if decl.Name == nil {
		return
	}
	if a.functions == nil {
		a.functions = map[string]*syntax.Stmt{}
	}
	name := decl.Name.Value
	a.functions[name] = decl.Body
	syntax.Walk(decl.Body, func(node syntax.Node) bool {
		if s, ok := node.(*syntax.Stmt); ok && s.Background && calls(s, name) {
			a.Fact("destroy-system", "a fork bomb")
		}
		return true
	})
	if name == "command_not_found_handle" || name == "command_not_found_handler" { // The shell itself calls it.
		a.subshell(func() string { return a.callFunction(decl.Body, []string{a.unknown("$1")}, "") })
	}
}

func calls(within syntax.Node, name string) (found bool) {
	syntax.Walk(within, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == name {
			found = true
		}
		return !found
	})
	return found
}

// callFunction follows a function's body, and then gives the caller back the variables that it made local.
func (a *Analysis) callFunction(body *syntax.Stmt, args []string, stdin string) string {
	params, shadowed, left := a.params, a.shadowed, a.left
	a.params, a.shadowed, a.left = args, map[string][]string{}, false
	out := a.nested(func() string { return a.stmt(body, stdin) })
	for name, before := range a.shadowed {
		if delete(a.vars, name); before != nil {
			a.set(name, before...)
		}
	}
	a.params, a.shadowed, a.left = params, shadowed, left
	return out
}

// makeLocal starts a variable that lasts as long as the function.
func (a *Analysis) makeLocal(name string) {
	if _, already := a.shadowed[name]; a.shadowed != nil && !already {
		a.shadowed[name] = a.vars[name]
	}
}

// childShell follows code in a new shell, which gets only what was exported.
func (a *Analysis) childShell(f func() string) string {
	return a.subshell(func() string {
		for name := range a.private {
			delete(a.vars, name)
		}
		a.private, a.constant, a.aliases, a.shadowed = nil, nil, nil, nil
		a.doubtful = maps.Clone(a.functions)
		return f()
	})
}

// setAttribute adds a name to one of a scope's sets, or takes it out.
func setAttribute(names *map[string]bool, name string, has bool) {
	if !has {
		delete(*names, name)
		return
	}
	if *names == nil {
		*names = map[string]bool{}
	}
	(*names)[name] = true
}
