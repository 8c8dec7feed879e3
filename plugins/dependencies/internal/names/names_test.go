package names

import "testing"

func TestANameIsOneSlipFromAKnownOne(t *testing.T) {
	for _, c := range [][3]string{
		{"npm", "lodahs", "lodash"},
		{"npm", "expresss", "express"},
		{"npm", "crossenv", "cross-env"},
		{"npm", "acme-biling", "acme-billing"},
		{"npm", "@typos/node", "@types/node"},
		{"npm", "preact", ""},
		{"npm", "@acme/linux-x65", ""},
		{"npm", "acme-v2", ""},
		{"npm", "mz5", ""},
		{"pypi", "Reqeusts", "requests"},
		{"pypi", "Typing.Extensions", ""},
		{"cargo", "rustdecimal", "rust-decimal"},
		{"golang", "github.com/siruspen/logrus", "github.com/sirupsen/logrus"},
		{"golang", "golang.org/x/next", ""},
		{"nuget", "acme-bulling", "acme-billing"},
	} {
		if got := New(c[0], []string{"acme-billing", "@acme/linux-x6", "acme-v1"}).Resembled(c[1]); got != c[2] {
			t.Errorf("%s %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
