package mcp

import (
	"fmt"
	"sync"

	"github.com/tidwall/gjson"
)

const (
	toolsChanged   = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"%s}`
	subscriptionID = "io.modelcontextprotocol/subscriptionId"
)

// toolNews knows whether the client may be told that the list of tools has changed. Up to the
// protocol of 2025 the server must have declared that it would; since then the client must subscribe.
type toolNews struct {
	mu       sync.Mutex
	declared bool
	// subscriptions holds the JSON of the id of each that asked for this news.
	subscriptions map[string]bool
	// untold is true while a change has reached nobody.
	untold bool
}

// changed notes a change, and returns the notifications to send now.
func (n *toolNews) changed() [][]byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.untold = true
	return n.due()
}

// heard follows what the server negotiates, and returns the notifications that have waited for it.
func (n *toolNews) heard(m message) [][]byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case m.result.Get("protocolVersion").Exists():
		n.declared = m.result.Get("capabilities.tools.listChanged").Bool()
	case m.method == "notifications/subscriptions/acknowledged" && m.params.Get("notifications.toolsListChanged").Bool():
		if id := m.params.Get("_meta." + gjson.Escape(subscriptionID)); id.Exists() {
			if n.subscriptions == nil {
				n.subscriptions = map[string]bool{}
			}
			n.subscriptions[idKey(id)] = true
		}
	case m.method == cancelled:
		delete(n.subscriptions, idKey(m.params.Get("requestId")))
	case m.method == "":
		// An answer to the request that opened a subscription ends it.
		delete(n.subscriptions, idKey(m.id))
	}
	return n.due()
}

// unsubscribe ends the subscription, if any, whose request the client has cancelled.
func (n *toolNews) unsubscribe(id gjson.Result) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.subscriptions, idKey(id))
}

func (n *toolNews) due() (lines [][]byte) {
	if !n.untold {
		return nil
	}
	if n.declared {
		lines = append(lines, fmt.Appendf(nil, toolsChanged, ""))
	}
	for id := range n.subscriptions {
		lines = append(lines, fmt.Appendf(nil, toolsChanged, fmt.Sprintf(`,"params":{"_meta":{%q:%s}}`, subscriptionID, id)))
	}
	n.untold = len(lines) == 0
	return lines
}
