package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
)

// JSON-RPC's error codes.
const (
	parseError     = -32700
	invalidRequest = -32600
	internalError  = -32603
)

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // text always can be
	return encoded
}

// refusal is a tool's result rather than a protocol error, because clients show only results to the model.
func (m message) refusal(text string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":%s}]}}`, m.id.Raw, quoted(text))
}

func (m message) fault(code int, cause error) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, cmp.Or(m.id.Raw, "null"), code, quoted("uah: blocked: "+cause.Error()))
}

// faults answers each message that has an id with the same error. It is empty if none has.
func faults(messages []message, batch bool, code int, cause error) []byte {
	var replies [][]byte
	for _, m := range messages {
		if m.id.Exists() {
			replies = append(replies, m.fault(code, cause))
		}
	}
	joined := bytes.Join(replies, []byte(","))
	if batch && len(replies) > 0 {
		return fmt.Appendf(nil, "[%s]", joined)
	}
	return joined
}
