package cue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

// Draft is what a new goal starts from. Every field may be empty.
type Draft struct {
	ID, Outcome      string
	Include, Exclude []string
	Gates, Reviews   []string
}

const goalTemplate = `// This worktree's current task. Check it with: uah goal check
id:      %s
outcome: %s

// The files that the work may change.
scope: {
	include: %s
	exclude: %s
}

// What closure demands: {id, gate} is measured, {id, review} is confirmed by the reviewer.
acceptance: [
%s]

// frozen: ["tests/golden/**"]                           // may not change at all
// risks: [{id: "schema", paths: ["src/migrations/**"]}] // need a person's approval
// constraints: ["no new dependency"]                    // shown to the worker and the reviewer
`

// Text writes the draft as a commented CUE file.
func (d Draft) Text() []byte {
	quote := literal.String.Quote
	list := func(values []string) string {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = quote(value)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	var criteria strings.Builder
	for _, gate := range d.Gates {
		fmt.Fprintf(&criteria, "\t{id: %s, gate: %s},\n", quote(gate+"-pass"), quote(gate))
	}
	for i, review := range d.Reviews {
		fmt.Fprintf(&criteria, "\t{id: \"review-%d\", review: %s},\n", i+1, quote(review))
	}
	if len(d.Include) == 0 {
		d.Include = []string{"**"}
	}
	id := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9._]+`).ReplaceAllString(d.ID, "-"), "-._")
	id = cmp.Or(id[:min(len(id), 64)], "task")
	outcome := cmp.Or(d.Outcome, "Say here what is true once the work is done.")
	return fmt.Appendf(nil, goalTemplate, quote(id), quote(outcome), list(d.Include), list(d.Exclude), criteria.String())
}

// Text writes the profile as CUE that could be a profile file.
func (p Profile) Text() ([]byte, error) {
	encoded, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.ParseExpr("profile", encoded)
	if err != nil {
		return nil, err
	}
	ast.Walk(parsed, func(node ast.Node) bool {
		if fields, ok := node.(*ast.StructLit); ok {
			layOut(fields)
		}
		return true
	}, nil)
	return format.Node(&ast.File{Decls: parsed.(*ast.StructLit).Elts}, format.Simplify())
}

// layOut puts each field on its own line, and drops those that hold nothing or that the loader derives.
func layOut(fields *ast.StructLit) {
	kept := fields.Elts[:0]
	for _, declaration := range fields.Elts {
		field := declaration.(*ast.Field)
		name, _, _ := ast.LabelName(field.Label)
		if value, ok := field.Value.(*ast.BasicLit); ok && value.Kind == token.NULL || name == "reads" || name == "automatic" {
			continue
		}
		ast.SetRelPos(field, token.Newline)
		kept = append(kept, field)
	}
	if fields.Elts = kept; len(kept) > 0 {
		fields.Rbrace = fields.Rbrace.WithRel(token.Newline)
	}
}
