package cue

// Permissions adjusts how tool calls are judged. schema/permissions.cue explains each field.
type Permissions struct {
	Mode     string            `json:"mode"`
	Programs map[string]int    `json:"programs,omitempty"`
	Tools    map[string]int    `json:"tools,omitempty"`
	Hosts    Hosts             `json:"hosts"`
	Ports    []int             `json:"ports,omitempty"`
	Rules    map[string]string `json:"rules,omitempty"`
	Levels   map[string]string `json:"levels,omitempty"`

	SkipPromptsToLevel *int `json:"skip_prompts_to_level,omitempty"`
}

// Hosts lists, as globs, the hosts that calls may reach, may not reach, and may send data to.
type Hosts struct {
	Allow  []string `json:"allow,omitempty"`
	Deny   []string `json:"deny,omitempty"`
	Upload []string `json:"upload,omitempty"`
}
