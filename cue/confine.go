package cue

// Confine adjusts the plan that commands run under. schema/confine.cue explains each field.
type Confine struct {
	// Mode is empty where the profile leaves it to the edition.
	Mode    string   `json:"mode,omitempty"`
	Write   []string `json:"write,omitempty"`
	Read    []string `json:"read,omitempty"`
	Hide    []string `json:"hide,omitempty"`
	Sockets []string `json:"sockets,omitempty"`
	Env     []string `json:"env,omitempty"`
}

// Confines reports whether agents' shell calls and gates' commands are to run confined.
func (p Profile) Confines() bool {
	if p.Confine.Mode == "" {
		return p.Edition >= 2
	}
	return p.Confine.Mode != "off"
}
