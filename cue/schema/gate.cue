package schema

#Profile: {
	// gates are the checks of "uah gate check". One failed gate fails the whole.
	gates: [Name=string]: #Gate & {plugin: string | *Name}

	// waivers excuse findings until a date.
	waivers: [...#Waiver]
}

#Gate: {
	// plugin is a built-in check, "command" for the exit code alone, or the path
	// of a .wasm file. The default is the gate's name.
	plugin: string

	// enabled: false turns off an inherited gate.
	enabled: bool | *true

	// sha256 pins a .wasm plugin: any other content is an error.
	sha256?: #SHA256

	// command is the program and its arguments. No shell reads it.
	command?: [#Text, ...string]

	// dir is the folder where the command runs, and that the gate's declared files
	// are named from. {scratch}, in these, the command and env, is a temporary folder.
	dir?: #Text

	// env adds to the command's environment.
	env?: [string]: string

	// timeout ends the command and everything that it started, or else the plugin.
	// Without it a command has 30 minutes, and a plugin 30 seconds and one more for each MiB.
	timeout?: #Duration

	// needs names gates that must pass before this one runs.
	needs?: [...#Name]

	// paths skips the gate when none of these files changed since --base.
	paths?: #Globs @glob()

	// files are given to the plugin, beside those that its config names. A pattern
	// matches files that git ignores only if it matches no others.
	files?: #Globs @files()

	// config is handed to the plugin.
	config: [
		for name, check in #Checks if name == plugin {check, #Limits},
		{#Limits, reports?: #Globs @files(), ...},
	][0]
}

#Limits: {
	// thresholds bound the plugin's metrics. A bare number is a minimum.
	thresholds?: [string]: number | {min?: number, max?: number}
}

// #Checks holds the config schema of each built-in check. Each check_NAME.cue adds one.
#Checks: command: {}

#Waiver: {
	// gate is the gate whose findings are excused.
	gate!: #Name

	// rule narrows the waiver to one rule.
	rule?: #Text

	// path narrows the waiver to the files of one glob.
	path?: string @glob()

	// fingerprint narrows the waiver to one finding.
	fingerprint?: #Text

	// match narrows the waiver to findings whose message holds this text, such as a test's or a package's name.
	match?: #Text

	// reason is shown wherever the waiver is used.
	reason!: #Text

	// expires is the last day on which the waiver holds, in UTC.
	expires!: #Date
}
