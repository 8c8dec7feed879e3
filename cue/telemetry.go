package cue

// Telemetry is the profile's section on sending traces. schema/telemetry.cue explains each field.
type Telemetry struct {
	Continuous bool   `json:"continuous"`
	Endpoint   string `json:"endpoint,omitempty"`
	Team       string `json:"team,omitempty"`
}
