package cue

// Cycle is the profile's cycle section. schema/cycle.cue explains each field.
type Cycle struct {
	States []string `json:"states"`
	Lock   struct {
		TTL Duration `json:"ttl"`
	} `json:"lock"`
	Docs  Globs `json:"docs"`
	Tests Globs `json:"tests"`
}

// Approvals is the profile's approvals section. schema/approvals.cue explains each field.
type Approvals struct {
	Keys         map[string]string `json:"keys"`
	PersonalKeys bool              `json:"personal_keys"`
	Require      string            `json:"require"`
	TTL          Duration          `json:"ttl"`
	Reuse        string            `json:"reuse"`
}
