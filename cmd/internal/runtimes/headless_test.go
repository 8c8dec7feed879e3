package runtimes

import (
	"fmt"
	"strings"
	"testing"
)

// The other clients' output is read from the real ones, in conformance/outside.
func TestUsageIsAbsentUnlessReported(t *testing.T) {
	for _, c := range []struct{ client, output, want string }{
		{"cursor", `{"result": "ok", "usage": {"inputTokens": 7, "outputTokens": 0}}`, "7 0 absent"},
		{"hermes", `{"input_tokens": 7, "output_tokens": 2, "estimated_cost_usd": 0.5}`, "7 2 0.5"},
		{"hermes", `{"estimated_cost_usd": null}`, "absent absent absent"},
	} {
		usage := named(t, c.client).Headless.Report(c.output, c.output)
		var got []string
		for _, figure := range []*float64{usage.InputTokens, usage.OutputTokens, usage.CostUSD} {
			if figure == nil {
				got = append(got, "absent")
			} else {
				got = append(got, fmt.Sprint(*figure))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s's %s gave %v", c.client, c.output, got)
		}
	}
}
