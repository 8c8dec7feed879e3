// Package a2a is the check that validates agent cards against version 1.0 of the Agent2Agent protocol.
//
// It reads agent cards from role "cards", and compares the skills that they
// advertise with the permission cards from role "permissions".
package a2a

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Limits on one card: its size in bytes, and its findings of each rule.
const (
	maxCardSize = 1 << 20
	maxFindings = 100
)

// The rules of findings.
const (
	invalidCard       = "invalid-card"
	insecureURL       = "insecure-url"
	skillNotPermitted = "skill-not-permitted"
	noPermissionCard  = "no-permission-card"
	unknownField      = "unknown-field"
	discouraged       = "discouraged"
)

// Check gives a finding, with its line, column and field, for each fault in each agent card.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	cards := request.Role("cards")
	if len(cards) == 0 {
		return sdk.Report{}, errors.New("there is no agent card to read: set config.cards")
	}
	permissions, err := readPermissions(request.Role("permissions"), files)
	if err != nil {
		return sdk.Report{}, err
	}
	var findings []sdk.Finding
	skills := 0
	for _, file := range cards {
		d, err := open(file, files)
		if err != nil {
			return sdk.Report{}, err
		}
		d.value(d.root, "", "AgentCard")
		d.interfaces()
		d.references()
		if len(permissions) > 0 {
			d.compare(permissions)
		}
		slices.SortStableFunc(d.findings, func(a, b sdk.Finding) int { return a.Line - b.Line })
		findings = append(findings, d.findings...)
		skills += len(d.root.Get("skills").Items())
	}
	return sdk.Report{
		Metrics:  map[string]float64{"cards": float64(len(cards)), "skills": float64(skills)},
		Findings: findings,
		Details:  map[string]any{"specification": "1.0", "summary": counted(len(cards), "card") + ", " + counted(skills, "skill")},
	}, nil
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// document is an agent card or a permission card, with what has been found in it.
type document struct {
	path     string
	data     []byte
	root     *jsontext.Node
	findings []sdk.Finding
	reported map[string]int
}

func open(file sdk.File, files fs.FS) (*document, error) {
	if file.Size > maxCardSize {
		return nil, fmt.Errorf("%s is larger than %d MiB, which is too large for a card", file.Path, maxCardSize>>20)
	}
	data, err := file.ReadText(files)
	if err != nil {
		return nil, err
	}
	root, err := jsontext.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", file.Path, err)
	}
	return &document{path: file.Path, data: data, root: root, reported: map[string]int{}}, nil
}

func (d *document) report(rule string, n *jsontext.Node, at, format string, args ...any) {
	if d.reported[rule]++; d.reported[rule] > maxFindings {
		return
	}
	line, column := jsontext.Position(d.data, n.Offset)
	d.findings = append(d.findings, sdk.Finding{
		Rule: rule, Path: d.path, Line: line,
		Message: quote.Text(cmp.Or(at, "the card") + ": " + fmt.Sprintf(format, args...)),
		Facts:   map[string]any{"field": at, "column": column},
	})
}

func (d *document) fault(n *jsontext.Node, message string) error {
	line, column := jsontext.Position(d.data, n.Offset)
	return fmt.Errorf("%s:%d:%d: %s", d.path, line, column, message)
}
