package main

import "testing"

func TestFailedCallsAndRefusedStopsAreReadFromWhatTheClientSent(t *testing.T) {
	for client, request := range map[string]string{
		"claude": `{"messages": [
			{"role": "user", "content": "Go"},
			{"role": "assistant", "content": [{"type": "text"}, {"type": "tool_use"}]},
			{"role": "user", "content": [{"type": "tool_result", "content": "fine"}, {"type": "tool_result", "is_error": true}]},
			{"role": "assistant", "content": [{"type": "text"}]},
			{"role": "user", "content": "Check first"}]}`,
		"codex": `{"input": [
			{"role": "user"}, {"role": "assistant"}, {"type": "function_call"},
			{"type": "function_call_output", "output": "Chunk ID: 1\nProcess exited with code 0\nOutput:\n"},
			{"type": "function_call_output", "output": "Chunk ID: 2\nProcess exited with code 1\nOutput:\nExit code: 0"},
			{"role": "assistant"}, {"role": "user"}]}`,
	} {
		c := conversation{requests: []string{"{}", request, "not JSON"}}
		if h := c.history(); len(h.results) != 2 || h.failed != 1 || h.sentBack != 1 {
			t.Errorf("%s: got %+v", client, h)
		}
	}
}
