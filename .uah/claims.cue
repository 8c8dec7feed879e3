// docs/status.md shows this register, and the claims gate holds the two together.
claims: {
	gates: {says: "uah gate check gives a verdict from sandboxed checks.", status: "operational", gates: ["demo", "secrets", "licence"]}
	calls: {says: "Each tool call is decided by Rego and journalled.", status: "operational", gates: ["demo"]}
	cycle: {says: "Only the engine closes a cycle, after a distinct review.", status: "operational", gates: ["demo"]}
	evidence: {says: "Bundles are signed with a key, and verified and replayed offline.", status: "operational", gates: ["demo"]}

	approvals: {
		says:   "A person's signed approval lets one call through."
		status: "validated offline"
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/cycle/approve",
			"TestCases/cycle/ssh-approval",
			"TestCases/confine/approval",
			"TestAGrantServesOnlyWhatWasSigned",
			"TestAnApprovalIsUsedOnceUnderARace",
		]
	}

	ci: {
		says:    "The CI snippets judge a change by its base's rules."
		status:  "validated offline"
		missing: "GitHub's and GitLab's own runners."
		gates: ["tests", "conformance"]
		tests: [
			"conformance.TestCases/ci/snippets",
			"outside.TestCases/ci/snippets",
			"TestCases/ci/base",
			"TestCases/ci/two-jobs",
			"TestCases/ci/gitlab-target",
		]
	}

	clients: {
		says:    "Five agents' real clients obey the hooks."
		status:  "validated offline"
		missing: "A live model."
		gates: ["conformance"]
		tests: [
			"TestARealClientObeysItsHooks/claude",
			"TestARealClientObeysItsHooks/codex",
			"TestARealClientObeysItsHooks/gemini",
			"TestARealClientObeysItsHooks/copilot",
			"TestARealClientObeysItsHooks/opencode",
			"TestARealClientBlocksWhenUahIsMissing",
			"TestARealClientFindsItsHooksFromASubfolderWithAMinimalPath",
		]
	}

	run: {
		says:    "uah run drives headless agents through a cycle."
		status:  "validated offline"
		missing: "A live model."
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/run/nominal",
			"TestCases/run/handover",
			"TestCases/run/distrust",
			"TestTheWholeChainEndsInABundleThatVerifies",
			"TestARunReadsEachRealClientsAnswerUsageAndQuota",
		]
	}

	keyless: {
		says:    "Bundles are signed without a key."
		status:  "validated offline"
		missing: "Sigstore's public instance."
		gates: ["conformance"]
		tests: [
			"TestCases/evidence/keyless",
			"TestCases/evidence/keyless-public",
			"outside.TestCases/evidence/ci-identity",
		]
	}

	fleet: {
		says:    "Signed policy bundles reach many repositories."
		status:  "validated offline"
		missing: "A hosted registry, a fleet."
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/fleet/bundle",
			"TestCases/fleet/floor",
			"TestCases/fleet/edition",
			"TestCases/evidence/opa-bundles",
			"TestCases/rego/opa-build",
		]
	}

	mcp: {
		says:   "uah serves MCP, and guards another server."
		status: "validated offline"
		gates: ["tests", "conformance"]
		tests: [
			"TestAClientWorksThroughACycle",
			"TestProxyGuardsTheReferenceFilesystemServer",
			"TestCases/mcp/proxy",
			"TestCases/mcp/pins",
		]
	}

	telemetry: {
		says:   "Traces reach an OpenTelemetry Collector."
		status: "validated offline"
		gates: ["tests", "conformance"]
		tests: [
			"TestTheCollectorGetsEveryRecordOnce",
			"TestCases/observability/trace",
		]
	}

	assets: {
		says:    "Assets and memory are searched and packed."
		status:  "validated offline"
		missing: "A real embeddings endpoint."
		gates: ["tests"]
		tests: [
			"TestCases/assets/search",
			"TestCases/assets/suites",
			"TestCases/assets/inject",
			"TestCases/memory/tiers",
			"TestCases/memory/export",
			"TestAPackNeverExceedsItsBudget",
		]
	}

	confinement: {
		says:    "The Linux kernel holds commands to a plan."
		status:  "validated offline"
		missing: "A live model."
		gates: ["conformance"]
		tests: [
			"TestKernel/current/root",
			"TestKernel/current/user",
			"TestKernel/no-namespaces/root",
			"TestKernel/no-namespaces/user",
			"TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses/claude",
			"TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses/codex",
			"TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses/gemini",
			"TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses/copilot",
			"TestAfterInitARealClientsScriptIsStoppedAndItsBuildPasses/opencode",
			"TestCases/confine/script",
			"TestCases/confine/git",
			"TestCases/honest-work/go",
			"TestCases/honest-work/node",
			"TestCases/honest-work/python",
			"TestCases/honest-work/rust",
			"TestTheListOfHostsBindsScripts",
		]
	}

	undo: {
		says:   "A session's changes can be taken back."
		status: "validated offline"
		gates: ["tests"]
		tests: [
			"TestCases/undo/story",
			"TestCases/undo/uncovered",
			"TestRandomChangesAreUndoneExactly",
			"TestOnlyTheSessionsOwnChangesAreUndone",
			"TestUndoSurvivesKills",
		]
	}

	integrity: {
		says:   "A change that hides its failing test is caught."
		status: "validated offline"
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/integrity/go",
			"TestCases/integrity/node",
			"TestCases/integrity/python",
			"TestCases/integrity/cargo",
			"TestCases/integrity/maven",
			"TestCases/integrity/session",
		]
	}

	dependencies: {
		says:    "Lock files are matched against advisories."
		status:  "validated offline"
		missing: "OSV's public mirror."
		gates: ["tests"]
		tests: [
			"TestCases/dependencies/change",
			"TestCases/dependencies/fetch",
			"TestCases/dependencies/install",
			"dependencies.TestWhatTheCheckFinds",
		]
	}

	provenance: {
		says:    "Commits get signed records, which an audit reads."
		status:  "validated offline"
		missing: "A squash on GitHub or GitLab."
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/provenance/lines",
			"TestCases/provenance/rewriting",
			"TestCases/provenance/sharing",
			"TestCases/audit/release",
			"TestCases/audit/matching",
			"TestCases/evidence/audit",
			"TestCases/confine/records",
		]
	}

	watch: {
		says:   "One live screen shows and answers the sessions of every repository."
		status: "validated offline"
		gates: ["tests", "conformance"]
		tests: [
			"TestARealClientHearsARefusalAndStopsWhenHalted",
			"TestUnderTmuxOnlyATypedPassphraseApproves",
			"TestAPersonAnswersRequestsOnTheScreen",
			"TestRecordedTextHidesNothingOnTheScreen",
			"TestAPersonInspectsUndoesAndHaltsASession",
			"TestWatchStreamsToAPipe",
			"TestCases/watch/agents",
			"TestCases/watch/halt",
			"TestCases/watch/refuse",
			"TestCases/watch/repositories",
		]
	}

	notify: {
		says:    "A person is told of waiting approvals, level 4 refusals and unverified stops."
		status:  "validated offline"
		missing: "Slack itself, a real desktop."
		gates: ["tests"]
		tests: [
			"TestEachDestinationIsToldAndNoneObeysTheAgentsText",
			"TestAReceiverThatNeverAnswersDelaysNoWayIn",
			"TestTheLimitHoldsAcrossProcessesAndCountsTheRest",
			"TestAnEventRunsNothingThatWasNotAgreed",
			"TestCases/notify/agree",
			"TestCases/notify/settings",
		]
	}

	"remote-approvals": {
		says:   "A grant that was signed elsewhere lets one call through, once."
		status: "validated offline"
		gates: ["tests"]
		tests: [
			"TestCases/grants/carry",
			"TestCases/grants/shown",
			"TestCases/grants/added-key",
			"TestCases/grants/two",
			"TestCases/run/wait",
			"TestAGrantIsImportedOnlyAsItsRequestWasExported",
		]
	}

	"fleet-telemetry": {
		says:    "Heartbeats show machines with old rules, no confinement or silent hooks."
		status:  "validated offline"
		missing: "A real fleet."
		gates: ["tests", "conformance"]
		tests: [
			"TestTheFleetsQueriesListTheRightMachines",
			"TestCases/observability/heartbeat",
			"TestCases/fleet/pause",
		]
	}

	"mcp-sources": {
		says:    "An MCP server's resources are searched under the same rules as files."
		status:  "validated offline"
		missing: "A hosted server."
		gates: ["tests", "conformance"]
		tests: [
			"TestCases/assets/sources",
			"TestCases/confine/sources",
			"TestAServerCannotMakeATextYounger",
			"TestAFaultyResourceIsLeftOutAndNoSecretIsKept",
			"TestAfterAFailedFetchNothingOfASourceIsUsed",
		]
	}

	packages: {
		says:    "uah installs without Go."
		status:  "validated offline"
		missing: "A published release, and a run of the Action on GitHub."
		gates: ["tests", "conformance"]
		tests: [
			"TestNpmInstallsForAUser",
			"TestNpmInstallsForAProject",
			"TestTheActionChecksAChangeWithARelease",
			"TestCases/install/missing",
		]
	}

	upgrade: {
		says:   "What each release set up, stored and promised keeps working."
		status: "validated offline"
		gates: ["tests"]
		tests: [
			"TestCases/install/upgrade",
			"TestCases/release1/stored",
			"TestCases/release1/json",
			"TestCases/release2/stored",
			"TestCases/release2/json",
			"TestAProgramWrittenAgainstRelease1StillRuns",
			"TestAnUpgradeGetsANewServerAndTheOldOneLeaves",
		]
	}

	"other-kernels": {
		says:    "Commands are confined in Docker, on Ubuntu 24.04 and on older kernels."
		status:  "partially integrated"
		missing: "Those systems themselves."
		gates: ["conformance"]
		tests: [
			"TestKernel/docker/root",
			"TestKernel/ubuntu-24.04/user",
			"TestKernel/linux-5.19/user",
		]
	}

	"runtime-sandboxes": {
		says:    "Claude Code's and Codex's own sandboxes hold the plan."
		status:  "partially integrated"
		missing: "macOS."
		gates: ["conformance"]
		tests: [
			"TestARealClientsOwnSandboxHoldsThePlan/claude",
			"TestARealClientsOwnSandboxHoldsThePlan/codex",
		]
	}

	"other-runtimes": {
		says:    "Cursor and Hermes obey the hooks."
		status:  "partially integrated"
		missing: "Their real clients."
		gates: ["tests"]
		tests: [
			"TestEveryPayloadMeansWhatIsListed",
			"TestRepliesAreInEachRuntimesOwnWords",
			"TestCases/hooks/workspace-roots",
			"TestCases/hooks/terminal-folder",
		]
	}

	kms: {
		says:    "Bundles are signed through a KMS plugin."
		status:  "partially integrated"
		missing: "A real service."
		gates: ["tests"]
		tests: [
			"TestAKMSKeyOfAnySchemeSignsEvidenceThatVerifies",
			"TestAP384KeyInAKMSSignsWithSHA384",
		]
	}

	"other-systems": {says: "uah works on macOS and Windows.", status: "target", missing: "They are built, but have not been run."}
}
