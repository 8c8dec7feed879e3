// Package a2a writes a handoff as a task of the Agent2Agent protocol, version 1.
package a2a

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
)

type object = map[string]any

// states holds those of a cycle in which nobody is at work.
var states = map[string]string{
	"paused": "TASK_STATE_INPUT_REQUIRED", "blocked": "TASK_STATE_INPUT_REQUIRED", "failed": "TASK_STATE_FAILED",
	"closed": "TASK_STATE_COMPLETED", "archived": "TASK_STATE_COMPLETED",
}

// Task is the cycle as a task. Cycles on one goal share a context.
func Task(h engine.Handoff) any {
	// A cycle's id is its goal's and a suffix. The goal itself is gone once the cycle is archived.
	context := h.Cycle[:max(0, strings.LastIndexByte(h.Cycle, '-'))]
	said := "The cycle's state is " + h.State + "."
	if h.Reason != "" {
		said = fmt.Sprintf("The cycle is %s: %s", h.State, h.Reason)
	}
	if h.Next.Command != "" {
		said += "\nnext: " + h.Next.Command
	}
	return object{
		"id": h.Cycle, "contextId": context,
		"status": object{
			"state": cmp.Or(states[h.State], "TASK_STATE_WORKING"),
			"message": object{
				"messageId": fmt.Sprintf("%s-%d", h.Cycle, h.Events), "taskId": h.Cycle, "contextId": context,
				"role": "ROLE_AGENT", "parts": []object{{"text": said}},
			},
		},
		"artifacts": []object{{
			"artifactId": "handoff", "name": "Handoff", "description": "The goal, the decisions, what failed, the changed files and the next step.",
			"parts": []object{
				{"text": h.Markdown(), "filename": "HANDOFF.md", "mediaType": "text/markdown"},
				{"data": h, "filename": "handoff.json", "mediaType": "application/json"},
			},
		}},
		"metadata": object{"uah.version": 1, "uah.state": h.State},
	}
}
