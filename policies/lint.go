package policies

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Finding is one thing that [Lint] noticed.
type Finding struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Warning is false for a fault that keeps a rule from ever applying.
	Warning bool   `json:"warning"`
	Message string `json:"message"`
}

func (f Finding) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
}

func findingAt(at *ast.Location, format string, args ...any) Finding {
	return Finding{File: at.File, Line: at.Row, Column: at.Col, Message: fmt.Sprintf(format, args...)}
}

// Lint looks in the policies below dir for rules that would never fire: a misspelt
// input field, or a file, package or rule that nothing reads. It finds rules that would make
// a decision fail, and points out rules about tool calls that OPA cannot index.
func Lint(fsys fs.FS, dir string) ([]Finding, error) {
	layer, err := ReadLayer("", fsys, dir)
	if err != nil {
		return nil, err
	}
	findings, err := strayFiles(fsys, dir)
	if err != nil {
		return nil, err
	}
	c, err := compileTeam(layer, Builtin().subjects())
	if findings = append(findings, findingsIn(err, dir)...); err == nil {
		asked := map[*ast.Rule]bool{}
		for _, subject := range Builtin().subjects() {
			rules := c.reachable(subject)
			maps.Copy(asked, rules)
			findings = append(findings, checkTypes(layer, subject, rules)...)
		}
		findings = slices.Concat(findings, c.notSets(), c.badReasons(layer), c.unread(asked), c.unindexed())
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings), nil
}

func findingsIn(err error, dir string) (findings []Finding) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			findings = append(findings, findingsIn(each, dir)...)
		}
	} else if finding, ok := errors.AsType[Finding](err); ok {
		findings = append(findings, finding)
	} else if err != nil {
		findings = append(findings, Finding{File: dir, Line: 1, Column: 1, Message: err.Error()})
	}
	return findings
}

// strayFiles finds what looks like a rule or its data, in dir or beside it, and is never loaded.
func strayFiles(fsys fs.FS, dir string) (findings []Finding, err error) {
	err = fs.WalkDir(fsys, path.Dir(dir), func(file string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		inside := strings.HasPrefix(file, dir+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !inside && path.Dir(dir) == "." && file != dir && file != ".":
			return fs.SkipDir // beside a top-level folder lies the whole repository
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
		case !inside && (isModule(file) || isTable(file)):
			findings = append(findings, Finding{file, 1, 1, false, "this file is never loaded: move it into " + dir})
		case inside:
			if why := whyStray(fsys, file, entry); why != "" {
				findings = append(findings, Finding{file, 1, 1, false, "this file is never loaded: " + why})
			}
		}
		return nil
	})
	return findings, err
}

func whyStray(fsys fs.FS, file string, entry fs.DirEntry) string {
	if isModule(file) || isData(file) || isCases(file) || isTable(file) {
		return ""
	}
	text, err := readText(fsys, file, maxLayerSize)
	text = "\n" + text
	switch extension := strings.ToLower(path.Ext(file)); {
	case err != nil && entry.Type()&fs.ModeSymlink != 0:
		return "links to folders are not followed"
	case isTest(file) && strings.Contains(text, "\ndeny contains"):
		return "a name that ends in _test.rego is for tests, and this file has a deny rule"
	case strings.HasPrefix(strings.ToLower(entry.Name()), "program") && extension != ".md":
		return "a table of programs is called programs.txt"
	case slices.Contains([]string{".json", ".yaml", ".yml"}, extension):
		return "data goes in data.json or data.yaml, and test cases in NAME_test.yaml"
	case !isTest(file) && extension != ".md" && strings.Contains(text, "\npackage "):
		return "a policy's name ends in .rego"
	}
	return ""
}

// reachable returns the rules that a question about subject can evaluate.
func (c *compiled) reachable(subject string) map[*ast.Rule]bool {
	seen := map[*ast.Rule]bool{}
	var visit func(*ast.Rule)
	visit = func(rule *ast.Rule) {
		if rule == nil || seen[rule] {
			return
		}
		seen[rule] = true
		visit(rule.Else)
		for dependency := range c.compiler.Graph.Dependencies(rule) {
			visit(dependency.(*ast.Rule))
		}
	}
	for _, set := range setsOf(subject) {
		for _, rule := range c.compiler.GetRulesWithPrefix(setRef(subject, set)) {
			visit(rule)
		}
	}
	return seen
}

func setRef(subject, set string) ast.Ref {
	return ast.Ref{ast.DefaultRootDocument, ast.StringTerm("uah"), ast.StringTerm(subject), ast.StringTerm(set)}
}

func (c *compiled) unread(asked map[*ast.Rule]bool) (findings []Finding) {
	for _, module := range c.compiler.Modules {
		name := strings.TrimPrefix(module.Package.Path.String(), "data.")
		known := slices.Contains(Builtin().subjects(), strings.TrimPrefix(name, "uah.")) && strings.HasPrefix(name, "uah.")
		if !known && !slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool { return asked[rule] }) {
			findings = append(findings, findingAt(module.Package.Location,
				"nothing reads package %s: uah asks uah.%s", name, strings.Join(Builtin().subjects(), ", uah.")))
			continue
		}
		for _, rule := range module.Rules {
			if !asked[rule] && known {
				head := rule.Head.Ref()[0].String()
				finding := findingAt(rule.Location, "nothing reads %s: a policy can only add to deny, ask and warn", head)
				// An unused constant or function misleads nobody.
				finding.Warning = rule.Head.RuleKind() == ast.SingleValue && head != "allow"
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// unindexed asks OPA's own index which rules it would evaluate for a call that none of them is about.
func (c *compiled) unindexed() (findings []Finding) {
	for _, set := range verdictSets {
		index := c.compiler.RuleIndex(setRef("tool", set))
		if index == nil {
			continue
		}
		always, err := index.Lookup(unlikeAny{})
		if err != nil {
			continue // the advice is only about speed
		}
		for _, rule := range always.Rules {
			finding := findingAt(rule.Location, `this rule is evaluated for every call: a line such as "git" in input.effects.programs lets OPA skip it`)
			finding.Warning = true
			findings = append(findings, finding)
		}
	}
	return findings
}

// unlikeAny is an input in which every field is there, but holds nothing that a rule names.
type unlikeAny struct{}

func (unlikeAny) Resolve(ast.Ref) (ast.Value, error) {
	return ast.NewArray(ast.StringTerm("\x00")), nil
}
