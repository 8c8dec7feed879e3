// docs/status.md shows this register, and the claims gate holds the two together.
claims: {
	gates: {says: "uah gate check gives a verdict from sandboxed checks.", status: "operational", gates: ["demo", "secrets", "licence"]}
	calls: {says: "Each tool call is decided by Rego and journalled.", status: "operational", gates: ["demo"]}
	cycle: {says: "Only the engine closes a cycle, after a distinct review.", status: "operational", gates: ["demo"]}
	evidence: {says: "Bundles are signed with a key, and verified and replayed offline.", status: "operational", gates: ["demo"]}

	[=~"^(approvals|ci|clients|run|keyless|fleet|mcp|telemetry|assets|confinement|undo|integrity|dependencies|provenance)$"]: gates: ["tests", "conformance"]
	approvals: {says: "A person's signed approval lets one call through.", status: "validated offline"}
	ci: {says: "The CI snippets judge a change by its base's rules.", status: "validated offline", missing: "A run on GitHub's and GitLab's own runners."}
	clients: {says: "Five agents' real clients obey the hooks.", status: "validated offline", missing: "A live model."}
	run: {says: "uah run drives headless agents through a cycle.", status: "validated offline", missing: "A live model."}
	keyless: {says: "Bundles are signed without a key.", status: "validated offline", missing: "Sigstore's public instance."}
	fleet: {says: "Signed policy bundles reach many repositories.", status: "validated offline", missing: "A hosted registry, and a fleet."}
	mcp: {says: "uah serves MCP, and guards another server.", status: "validated offline"}
	telemetry: {says: "Traces reach an OpenTelemetry Collector.", status: "validated offline"}
	assets: {says: "Assets and memory are searched and packed.", status: "validated offline", missing: "A real embeddings endpoint."}
	confinement: {says: "The Linux kernel holds commands to a plan.", status: "validated offline", missing: "A live model."}
	undo: {says: "A session's changes can be taken back.", status: "validated offline"}
	integrity: {says: "A change that hides its failing test is caught.", status: "validated offline"}
	dependencies: {says: "Lock files are matched against advisories.", status: "validated offline", missing: "OSV's public mirror."}
	provenance: {says: "Commits get signed records, which an audit reads.", status: "validated offline", missing: "A squash on a real forge."}

	"other-kernels": {says: "Commands are confined in Docker, on Ubuntu 24.04 and on older kernels.", status: "partially integrated", gates: ["conformance"], missing: "Those systems themselves."}
	"runtime-sandboxes": {says: "Claude Code's and Codex's own sandboxes hold the plan.", status: "partially integrated", gates: ["conformance"], missing: "macOS."}
	"other-runtimes": {says: "Cursor and Hermes obey the hooks.", status: "partially integrated", gates: ["tests"], missing: "Their real clients."}
	kms: {says: "Bundles are signed through a KMS plugin.", status: "partially integrated", gates: ["tests"], missing: "A real KMS."}
	"other-systems": {says: "uah works on macOS and Windows.", status: "target", missing: "They are built, but have not been run."}
}
