package reference

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/policies"
)

func rulesPage() (string, error) {
	rules, err := policies.New().Rules()
	if err != nil {
		return "", err
	}
	p := newPage("Built-in rules", "the METADATA in policies/builtin",
		"A refusal names its rule. Each subject's rules are asked about [that subject's input](inputs.md).")
	// A name can serve in two files, and only one of a rule's bodies need describe it.
	rules = slices.DeleteFunc(rules, func(r policies.Rule) bool { return r.Description == "" })
	subject := ""
	for _, rule := range rules {
		if rule.Subject != subject {
			subject = rule.Subject
			p.table(subject, "", "Rule", "Says", "Source")
		}
		source := strings.TrimPrefix(rule.File, "policies/")
		p.row(code(rule.ID), prose(rule.Description), fmt.Sprintf("[%s](../../policies/%s)", path.Base(source), source))
	}
	return p.String(), nil
}
