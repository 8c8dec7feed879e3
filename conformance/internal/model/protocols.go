package model

import (
	"fmt"
	"net/http"
	"strings"
)

// Every reply reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// protocols are keyed by the end of their request's path.
var protocols = map[string]func(reply, Step){
	"/messages": messages, "/responses": responses, ":streamGenerateContent": generateContent, "/chat/completions": chat,
}

// messages is Anthropic's protocol, for Claude Code.
func messages(r reply, step Step) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.Text}, "end_turn"
	call := func(name string, input object) {
		block = object{"type": "tool_use", "id": r.id, "name": name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(input)}, "tool_use"
	}
	switch {
	case step.Quota:
		r.refuse(http.StatusTooManyRequests, object{"type": "error", "error": object{"type": "rate_limit_error", "message": "The quota is spent."}})
		return
	case step.Shell != "":
		call("Bash", object{"command": step.Shell})
	case step.Read != "":
		call("Read", object{"file_path": step.Read})
	case step.Delegate != "":
		call("Agent", object{"description": "Help", "prompt": step.Delegate, "subagent_type": "general-purpose"})
	case step.Write != "":
		call("Write", object{"file_path": step.Write, "content": step.Text})
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	r.stream(
		object{"type": "message_start", "message": object{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []any{}, "usage": usage}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	)
}

// responses is OpenAI's newer protocol, for Codex.
func responses(r reply, step Step) {
	if step.Read != "" { // Codex reads through its shell.
		step.Shell = "cat '" + step.Read + "'"
	}
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.Text}}}
	switch {
	case step.Quota:
		r.refuse(http.StatusTooManyRequests, object{"error": object{"type": "usage_limit_reached"}})
		return
	case step.Shell != "":
		item = object{"type": "function_call", "call_id": r.id, "name": "exec_command", "arguments": encode(object{"cmd": step.Shell, "login": false})}
	case step.Delegate != "":
		arguments := encode(object{"message": step.Delegate, "task_name": r.id, "fork_turns": "none"})
		item = object{"type": "function_call", "call_id": r.id, "namespace": "collaboration", "name": "spawn_agent", "arguments": arguments}
	case step.Write != "":
		lines := strings.ReplaceAll(strings.TrimSuffix(step.Text, "\n"), "\n", "\n+")
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", step.Write, lines)
		item = object{"type": "custom_tool_call", "call_id": r.id, "name": "apply_patch", "input": patch}
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	r.stream(
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_" + r.id, "usage": usage}},
	)
}

// generateContent is Google's protocol, for Gemini CLI.
func generateContent(r reply, step Step) {
	part := object{"text": step.Text}
	switch {
	case step.Quota:
		detail := object{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "GenerateRequestsPerDay"}}}
		r.refuse(http.StatusTooManyRequests, object{"error": object{"code": http.StatusTooManyRequests, "message": "The quota is spent.", "details": []object{detail}}})
		return
	case step.Shell != "":
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": step.Shell}}}
	case step.Delegate != "":
		part = object{"functionCall": object{"name": "invoke_agent", "args": object{"agent_name": "generalist", "prompt": step.Delegate}}}
	case step.Write != "":
		part = object{"functionCall": object{"name": "write_file", "args": object{"file_path": step.Write, "content": step.Text}}}
	}
	r.stream(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	})
}

// chat is OpenAI's older protocol, for Copilot and OpenCode.
func chat(r reply, step Step) {
	delta, finish := object{"role": "assistant", "content": step.Text}, "stop"
	call := func(name string, arguments object) {
		function := object{"name": name, "arguments": encode(arguments)}
		delta, finish = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": r.id, "type": "function", "function": function}}}, "tool_calls"
	}
	switch {
	case step.Quota:
		r.refuse(http.StatusPaymentRequired, object{"error": object{"message": "The quota is spent."}})
		return
	case step.Shell != "":
		call("bash", object{"command": step.Shell, "description": "Run it"})
	case step.Delegate != "" && strings.Contains(r.request, `"file_text"`):
		call("task", object{"description": "Help", "name": r.id, "prompt": step.Delegate, "agent_type": "general-purpose"})
	case step.Delegate != "":
		call("task", object{"description": "Help", "prompt": step.Delegate, "subagent_type": "general"})
	case step.Write != "" && strings.Contains(r.request, `"file_text"`):
		call("create", object{"path": step.Write, "file_text": step.Text})
	case step.Write != "":
		call("write", object{"filePath": step.Write, "content": step.Text})
	}
	chunk := func(choice, usage object) object {
		return object{"id": r.id, "object": "chat.completion.chunk", "model": "scripted", "choices": []object{choice}, "usage": usage}
	}
	r.stream(
		chunk(object{"index": 0, "delta": delta}, nil),
		chunk(object{"index": 0, "delta": object{}, "finish_reason": finish},
			object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}),
	)
	fmt.Fprint(r, "data: [DONE]\n\n")
}
