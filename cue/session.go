package cue

// Session says what binds an agent's session, with or without a goal. schema/session.cue explains each field.
type Session struct {
	// Each of these is nil where the profile leaves it to the edition.
	CheckStop          *bool `json:"check_stop,omitempty"`
	GuardUntrusted     *bool `json:"guard_untrusted,omitempty"`
	GuardConfiguration *bool `json:"guard_configuration,omitempty"`

	Limits SessionLimits `json:"limits,omitzero"`
}

// SessionLimits are totals for a session and all its subagents. Nil is no limit.
type SessionLimits struct {
	Calls     *int64    `json:"calls,omitempty"`
	Subagents *int64    `json:"subagents,omitempty"`
	Depth     *int64    `json:"depth,omitempty"`
	Time      *Duration `json:"time,omitempty"`
	Tokens    *int64    `json:"tokens,omitempty"`
}

// Switched reports whether a part that edition 2 switches on is on, given the profile's own setting for it.
func (p Profile) Switched(setting *bool) bool {
	if setting == nil {
		return p.Edition >= 2
	}
	return *setting
}
