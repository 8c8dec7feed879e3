package schema

// notify names the places that are told when a person is needed. docs/notify.md explains each part.
// One that a repository names is used only after "uah agree".
#Profile: notify: [#Name]: {
	// to is the kind of destination.
	to!: "desktop" | "command" | "slack" | "webhook" | error("to is \"desktop\", \"command\", \"slack\" or \"webhook\"")

	// command is the program and its arguments. No shell reads it, and the message is JSON on its standard input.
	command?: [#Text, ...string]

	// url says where the address of a Slack or plain webhook is kept.
	url?: #Kept

	// secret says where a plain webhook's signing secret is kept.
	secret?: #Kept

	// on picks what is sent: waiting approvals, level 4 refusals and unverified stops.
	on: [..."approval" | "refusal" | "unverified" | error("an event is \"approval\", \"refusal\" or \"unverified\"")] | *["approval", "refusal", "unverified"]

	// per_minute is the most messages about each of those in any minute. The rest are counted.
	per_minute: int & >=1 & <=60 | *6

	if to == "command" {command!: _}
	if to == "slack" || to == "webhook" {url!: _}
	if to == "webhook" {secret!: _}
}

// The hook server inherits only uah's own variables, and a repository must not be able to name any other.
#Kept: =~"^(env://UAH_NOTIFY_[A-Z0-9_]+|file://.+)$" |
	error("this is a secret, so say where it is kept: \"env://UAH_NOTIFY_NAME\", or \"file://NAME\" for a file in ~/.config/uah/secrets")
