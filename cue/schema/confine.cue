package schema

// confine adjusts the plan that the kernel holds commands to. docs/confinement.md gives the defaults.
#Profile: confine: {
	// mode "auto" takes the best tier that the machine has, and records it. "basic" and "full" block a
	// command where the machine has less. Left out, it is "auto" in edition 2 and for "uah exec", else "off".
	mode?: "auto" | "basic" | "full" | "off"

	// write names more folders and files that commands may change, such as "~/datasets".
	write: [...#Path]

	// read names what commands may read although it looks secret, such as ".env" or "~/.config/acme".
	read: [...#Path]

	// hide names more that no command may read, such as "customers/**".
	hide: [...#Path]

	// sockets names the unix sockets that commands may connect to, such as "/var/run/docker.sock".
	sockets: [...#Path]

	// env names variables that commands keep although they look secret. * matches any text.
	env: [...#Variable]
}

// A path is absolute, or starts with "~/", or is relative to the repository's root. It covers all that is in it.
#Path: =~"^(~|~/.*|[^~!\\s].*)$" | error("a path starts with \"~/\", \"/\" or a name in the repository, such as \"~/datasets\"")

#Variable: =~"^[A-Za-z_*][A-Za-z0-9_*]*$" | error("a variable is named without $ or a value, such as \"ACME_TOKEN\"")
