package policies

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Rule is a rule that can object, with where it is written and what its METADATA says.
type Rule struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	// Layer is empty for a built-in rule, as in a [Reason].
	Layer       string `json:"layer,omitempty"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Description string `json:"description,omitempty"`
}

// Rules lists the set's rules by layer, subject and id. A rule with several bodies is listed once for each.
func (s *Set) Rules() ([]Rule, error) {
	var all []Rule
	for i, layer := range s.layers {
		modules, _, err := parse(layer, true)
		if err != nil {
			return nil, err
		}
		var rules []Rule
		for _, name := range slices.Sorted(maps.Keys(modules)) {
			module := modules[name]
			subject, _ := module.Package.Path[len(module.Package.Path)-1].Value.(ast.String)
			for _, rule := range module.Rules {
				if described := describe(rule); described.ID != "" || i > 0 && slices.Contains(verdictSets, rule.Head.Ref()[0].String()) {
					if described.Subject = string(subject); i > 0 {
						described.ID, described.Layer = cmp.Or(described.ID, layer.Name), layer.Name
					}
					rules = append(rules, described)
				}
			}
		}
		slices.SortStableFunc(rules, func(a, b Rule) int { return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.ID, b.ID)) })
		all = append(all, rules...)
	}
	return all, nil
}

// describe takes a rule's id from the "rule" field that it writes or, failing that, from its title.
func describe(rule *ast.Rule) Rule {
	described := Rule{File: rule.Location.File, Line: rule.Location.Row}
	for _, annotation := range rule.Annotations {
		described.Description = strings.Join(strings.Fields(annotation.Description), " ")
		if !annotation.Entrypoint && rule.Head.RuleKind() == ast.MultiValue && !strings.Contains(annotation.Title, " ") {
			described.ID = annotation.Title
		}
	}
	ast.WalkTerms(rule, func(term *ast.Term) bool {
		if object, ok := term.Value.(ast.Object); ok && object.Get(ast.StringTerm("rule")) != nil {
			if id, ok := object.Get(ast.StringTerm("rule")).Value.(ast.String); ok {
				described.ID = string(id)
			}
		}
		return false
	})
	return described
}
