// How this repository is governed. To see it with every default: uah profile show
extends: {{json .Extends}}
{{- if gt .Edition 1}}

// Agents' commands run confined. To see what they may do: uah exec --plan -- true
edition: {{.Edition}}
{{- end}}
{{- if not .Chosen}}

// "uah init" also writes the CI job, and the skills for features and bug fixes.
install: kit: "software"

// A cycle goes from implement through verify to its closure. To require a review by someone else:
// cycle: states: ["implement", "verify", "review", "capitalise"]
{{- end}}
{{- if eq .Extends "expert"}}

// The agent card may advertise only the skills that the permission card allows.
gates: a2a: config: {
	cards: [".uah/expert/agent-card.json"]
	permissions: [".uah/expert/permission-card.json"]
}

// Once the golden tasks are your own, score a run against them:
// gates: golden: {plugin: "retrieval", config: {tasks: ".uah/expert/golden-tasks.jsonl", run: "eval/run.jsonl", thresholds: "recall@5": 0.8}}
{{- end}}
