// .ci/run writes the two reports, and then runs these gates.
extends: "software"
gates: {
	tests: config: reports: ["bin/tests.json"]
	conformance: {plugin: "tests", config: {reports: ["bin/conformance.json"], thresholds: skipped: max: 0}}
	// What each release stored includes throwaway keys or a made-up token, and can never be edited.
	secrets: config: exclude: ["conformance/release*/stored.tar.gz"]
	demo: {plugin: "command", command: ["make", "demo"]}
}
