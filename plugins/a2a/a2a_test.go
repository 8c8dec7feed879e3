package a2a

import (
	"fmt"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
)

const card = `{
  "name": "Billing",
  "description": "Answers questions about invoices.",
  "version": "2.3",
  "supportedInterfaces": [{"url": "https://billing.example/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
  "capabilities": {"streaming": true},
  "securitySchemes": {"key": {"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}}},
  "securityRequirements": [{"schemes": {"key": {}}}],
  "defaultInputModes": ["text/plain"],
  "defaultOutputModes": ["text/plain"],
  "skills": [
    {"id": "invoice/read", "name": "Read", "description": "Finds an invoice.", "tags": ["billing"]},
    {"id": "refund", "name": "Refund", "description": "Pays money back.", "tags": ["money"]}
  ]
}`

// outline gives each finding's rule, line, column and field, or the error.
func outline(card string, permissions ...string) string {
	files := []checktest.File{{Role: "cards", Text: card}}
	for _, text := range permissions {
		files = append(files, checktest.File{Role: "permissions", Text: text})
	}
	report, err := checktest.Run(Check, "", files...)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %d:%d %s", f.Rule, f.Line, f.Facts["column"], f.Facts["field"])))
	}
	return strings.Join(lines, "; ")
}

func TestValidation(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"", "", ""},
		{`"version": "2.3",`, "", "invalid-card 1:1"},
		{`"2.3"`, "2.3", "invalid-card 4:3 version"},
		{`"2.3",`, `"2.3", "version": "2.4",`, "invalid-card 4:21 version"},
		{`["money"]`, "[]", "invalid-card 13:75 skills[1].tags"},
		{`["money"]`, `["money", 7]`, "invalid-card 13:93 skills[1].tags[1]"},
		{`"refund"`, `"invoice/read"`, "invalid-card 13:6 skills[1].id"},
		{`"streaming"`, `"push_notifications"`, "invalid-card 6:20 capabilities.push_notifications"},
		{`"streaming"`, `"teleport"`, "unknown-field 6:20 capabilities.teleport"},
		{"https://billing.example", "http://billing.example", "insecure-url 5:28 supportedInterfaces[0].url"},
		{"https://billing.example", "http://localhost:80@billing.example", "insecure-url 5:28 supportedInterfaces[0].url"},
		{"https://billing.example", "http://localhost:8080", ""},
		{"https://billing.example", "", "invalid-card 5:28 supportedInterfaces[0].url"},
		{`https://billing.example/a2a", "protocolBinding": "JSONRPC`, `billing.example:443", "protocolBinding": "GRPC`, ""},
		{`"1.0"`, `"1.0.1"`, "discouraged 5:96 supportedInterfaces[0].protocolVersion"},
		{`"header"`, `"body"`, "invalid-card 7:56 securitySchemes.key.apiKeySecurityScheme.location"},
		{`{"apiKeySecurityScheme"`, `{"mtlsSecurityScheme": {}, "apiKeySecurityScheme"`, "invalid-card 7:23 securitySchemes.key"},
		{`{"key": {}}`, `{"oauth": {}}`, "invalid-card 8:41 securityRequirements[0].schemes"},
		{`"2.3",`, `"2.3"`, `cards:5:3: invalid character '"' after object key:value pair`},
	} {
		if got := outline(strings.Replace(card, c.from, c.to, 1)); got != c.want {
			t.Errorf("%s → %s: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

func TestPermissions(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":1,"agent":"Billing","allow":["invoice*","refund"]}`:   "",
		`{"version":1,"agent":"Billing","allow":["invoice/*"]}`:           "skill-not-permitted 13:6 skills[1].id",
		`{"version":1,"agent":"Billing","allow":["*"],"deny":["refund"]}`: "skill-not-permitted 13:6 skills[1].id",
		`{"version":1,"agent":"Billing"}`:                                 "skill-not-permitted 12:6 skills[0].id; skill-not-permitted 13:6 skills[1].id",
		`{"version":1,"agent":"Sales","allow":["*"]}`:                     "no-permission-card 2:3 name",
		`{"version":1,"agent":"Billing","denied":[]}`:                     `permissions:1:32: there is no field "denied": the fields are version, agent, allow and deny`,
		`{"version":1,"agent":"Billing","deny":["["]}`:                    `permissions:1:40: expected a skill's id, or a pattern such as "maps-*"`,
		`{"version":2}`: "permissions:1:2: the permission card has version 2, and this uah knows version 1",
	} {
		if got := outline(card, text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(card, `{"version":1,"agent":"Billing","allow":["*"],"deny":["r*"]}`)
	f.Fuzz(func(t *testing.T, card, permission string) {
		if outline(card, permission) == "" && outline(card) != "" {
			t.Error("a permission card hid a fault")
		}
	})
}
