// How this repository is governed. To see it with every default: uah profile show
extends: {{json .}}
{{- if eq . "expert"}}

// The agent card may advertise only the skills that the permission card allows.
gates: a2a: config: {
	cards: [".uah/expert/agent-card.json"]
	permissions: [".uah/expert/permission-card.json"]
}

// Once the golden tasks are your own, score a run against them:
// gates: golden: {plugin: "retrieval", config: {tasks: ".uah/expert/golden-tasks.jsonl", run: "eval/run.jsonl", thresholds: "recall@5": 0.8}}
{{- end}}
