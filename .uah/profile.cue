// .ci/run writes the two reports, and then runs these gates.
extends: "software"
gates: {
	tests: config: reports: ["bin/tests.json"]
	conformance: {plugin: "tests", config: {reports: ["bin/conformance.json"], thresholds: skipped: max: 0}}
	demo: {plugin: "command", command: ["make", "demo"]}
}
