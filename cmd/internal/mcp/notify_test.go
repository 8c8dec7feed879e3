package mcp

import (
	"bytes"
	"testing"
)

func TestTheClientHearsOfChangedToolsOnlyAsNegotiated(t *testing.T) {
	const (
		silent     = `{"id":1,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}}`
		declaring  = `{"id":1,"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}}}}`
		discovered = `{"id":1,"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{"listChanged":true}}}}`
		subscribed = `{"method":"notifications/subscriptions/acknowledged","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":"7"},"notifications":{"toolsListChanged":true}}}`
		toPrompts  = `{"method":"notifications/subscriptions/acknowledged","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":8},"notifications":{"promptsListChanged":true}}}`
		plain      = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
		stamped    = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":"7"}}}`
		change     = ""
	)
	for _, c := range []struct {
		story []string
		want  string
	}{
		{[]string{silent, change}, ""},
		{[]string{declaring, change}, plain},
		{[]string{change, declaring, `{"id":2,"result":{}}`}, plain},
		{[]string{discovered, toPrompts, change}, ""},
		{[]string{discovered, subscribed, `{"id":7,"result":{}}`, change}, stamped},
		{[]string{subscribed, `{"id":"7","result":{}}`, change}, ""},
		{[]string{subscribed, `{"method":"notifications/cancelled","params":{"requestId":"7"}}`, change}, ""},
	} {
		var news toolNews
		var sent [][]byte
		for _, line := range c.story {
			if line == change {
				sent = append(sent, news.changed()...)
				continue
			}
			messages, _, _ := parse([]byte(line))
			sent = append(sent, news.heard(messages[0])...)
		}
		if got := string(bytes.Join(sent, nil)); got != c.want {
			t.Errorf("%q: got %s", c.story, got)
		}
	}
}
