package policies

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
)

const setAdvice = `write "%[1]s contains {…} if {…}"`

// notSets finds each deny, ask and warn that can never be a set, so that every question about its subject would fail.
func (c *compiled) notSets() (findings []Finding) {
	for _, subject := range Builtin().subjects() {
		for _, set := range verdictSets {
			ref := setRef(subject, set)
			for _, rule := range c.rulesUnder(ref) {
				if shape := shapeOf(rule, ref, c.compiler.TypeEnv); shape != "" {
					findings = append(findings, findingAt(rule.Location, "this makes %[1]s %[2]s, so every %[3]s decision would fail: "+setAdvice, set, shape, subject))
				}
			}
		}
	}
	return findings
}

func (c *compiled) rulesUnder(ref ast.Ref) []*ast.Rule {
	rules := c.compiler.GetRulesWithPrefix(ref)
	slices.SortFunc(rules, func(a, b *ast.Rule) int { return a.Location.Compare(b.Location) })
	return rules
}

// shapeOf says what a rule makes of the set at ref. It is empty if that may be a set, or a list.
func shapeOf(rule *ast.Rule, ref ast.Ref, env *ast.TypeEnv) string {
	if len(rule.Head.Args) > 0 {
		return "a function"
	}
	if len(rule.Module.Package.Path)+len(rule.Head.Ref()) > len(ref) {
		return "an object"
	}
	switch env.GetByRef(ref).(type) {
	case *types.Object:
		return "an object"
	case types.Boolean, types.String, types.Number:
		return "a single value"
	}
	return ""
}

// badReasons finds the rules that make a question fail only for some inputs.
func (c *compiled) badReasons(layer Layer) (findings []Finding) {
	// The compiler moves a head's values into the body, so the rules are read again as they were written.
	written, _, _ := parse(layer, false) // it has compiled
	for _, subject := range Builtin().subjects() {
		for _, set := range verdictSets {
			ref := setRef(subject, set)
			var rules []*ast.Rule
			for _, module := range written {
				for _, rule := range module.Rules {
					if module.Package.Path.Extend(rule.Head.Ref()).Equal(ref) && shapeOf(rule, ref, c.compiler.TypeEnv) == "" {
						rules = append(rules, rule)
					}
				}
			}
			findings = append(findings, checkReasons(set, rules)...)
		}
	}
	return findings
}

// checkReasons looks at all the rules that define one set.
func checkReasons(set string, rules []*ast.Rule) (findings []Finding) {
	for _, rule := range rules {
		if rule.Head.RuleKind() == ast.MultiValue {
			if fault := reasonFault(assigned(rule, rule.Head.Key)); fault != "" {
				findings = append(findings, findingAt(rule.Location,
					`this reason %s, so the decision fails whenever the rule fires: write {"rule": "…", "message": "…"}`, fault))
			}
		} else if len(rules) == 1 && rule.Else == nil && !alwaysDefined(rule) {
			findings = append(findings, findingAt(rule.Location, "%[1]s has no value unless this holds, and the decision then fails: "+setAdvice, set))
		}
	}
	return findings
}

// alwaysDefined is true of a rule whose body only names values.
func alwaysDefined(rule *ast.Rule) bool {
	return !slices.ContainsFunc(rule.Body, func(line *ast.Expr) bool {
		return !line.IsAssignment() && !line.Equal(ast.NewExpr(ast.BooleanTerm(true)))
	})
}

// assigned returns the value that a rule's body gives a variable, or else the term itself.
func assigned(rule *ast.Rule, term *ast.Term) *ast.Term {
	if _, isVariable := term.Value.(ast.Var); !isVariable {
		return term
	}
	for _, line := range rule.Body {
		if !line.Negated && (line.IsAssignment() || line.IsEquality()) && line.Operand(0).Equal(term) {
			return line.Operand(1)
		}
	}
	return term
}

// reasonFault says what a value, as it is written, lacks to be a [Reason].
func reasonFault(reason *ast.Term) string {
	object, isObject := reason.Value.(ast.Object)
	if !isObject {
		if isNotText(reason) {
			return "is neither text nor an object"
		}
		return ""
	}
	if slices.ContainsFunc(object.Keys(), func(key *ast.Term) bool { return !key.IsGround() }) {
		return ""
	}
	if message := object.Get(ast.StringTerm("message")); message == nil || message.Equal(ast.StringTerm("")) {
		return `has no "message"`
	}
	for _, name := range []string{"rule", "message", "next"} {
		field := object.Get(ast.StringTerm(name))
		if field == nil {
			continue
		}
		if _, isObject := field.Value.(ast.Object); isObject || isNotText(field) {
			return `has a "` + name + `" that is not text`
		}
	}
	if level := object.Get(ast.StringTerm("level")); level != nil {
		if _, isText := level.Value.(ast.String); isText {
			return `has a "level" that is not a number`
		}
	}
	return ""
}

func isNotText(term *ast.Term) bool {
	switch term.Value.(type) {
	case ast.Boolean, ast.Number, *ast.Array, ast.Set, *ast.ArrayComprehension, *ast.SetComprehension:
		return true
	}
	return false
}
