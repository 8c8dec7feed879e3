package cue

// pause is the profile's section on "uah pause". schema/pause.cue explains each field.
type pause struct {
	Allowed *bool     `json:"allowed,omitempty"`
	Max     *Duration `json:"max,omitempty"`
}
