package main

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// A mutant is a module with one change.
type mutant struct {
	module *ast.Module
	line   int
	change string
}

// mutants drops each rule and else branch, and drops and negates each condition.
func mutants(module *ast.Module) iter.Seq[mutant] {
	return func(yield func(mutant) bool) {
		for i, rule := range branches(module) {
			changed := module.Copy()
			drop(changed, branches(changed)[i])
			if !yield(mutant{changed, rule.Location.Row, fmt.Sprintf("this definition of %s is dropped", rule.Head.Ref()[0])}) {
				return
			}
		}
		for i, condition := range conditions(module) {
			text, _, _ := strings.Cut(string(condition.Location.Text), "\n")
			changed := module.Copy()
			expr := conditions(changed)[i]
			*expr = *constant(true, expr.Location, expr.Index)
			if !forSpeed(module, condition) && !yield(mutant{changed, condition.Location.Row, "this is dropped: " + text}) {
				return
			}
			if condition.IsAssignment() || condition.IsSome() || condition.IsEvery() {
				continue // Rego cannot negate these
			}
			changed = module.Copy()
			conditions(changed)[i].Negated = !condition.Negated
			if !yield(mutant{changed, condition.Location.Row, "this is negated: " + text}) {
				return
			}
		}
	}
}

// forSpeed reports whether a condition is marked as one that only saves time, so that no test can miss it.
func forSpeed(module *ast.Module, condition *ast.Expr) bool {
	return slices.ContainsFunc(module.Comments, func(c *ast.Comment) bool {
		return c.Location.Row == condition.Location.Row && string(c.Text) == " for speed"
	})
}

// drop keeps a rule's name defined, so that the rules that use it still compile.
func drop(module *ast.Module, rule *ast.Rule) {
	if !rule.Default {
		rule.Body.Append(constant(false, rule.Location, 0))
		return
	}
	module.Rules = slices.DeleteFunc(module.Rules, func(r *ast.Rule) bool { return r == rule })
}

func constant(value bool, at *ast.Location, index int) *ast.Expr {
	return &ast.Expr{Terms: ast.BooleanTerm(value).SetLocation(at), Location: at, Index: index}
}

func branches(module *ast.Module) (all []*ast.Rule) {
	for _, rule := range module.Rules {
		for ; rule != nil; rule = rule.Else {
			all = append(all, rule)
		}
	}
	return all
}

// conditions include those in comprehensions and in "every", but not the "true" that stands for no body.
func conditions(module *ast.Module) (all []*ast.Expr) {
	ast.WalkExprs(module, func(expr *ast.Expr) bool {
		if term, ok := expr.Terms.(*ast.Term); !ok || !term.Equal(ast.BooleanTerm(true)) {
			all = append(all, expr)
		}
		return false
	})
	return all
}
