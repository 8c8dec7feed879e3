package cue

// Memory is the profile's section on what is kept from past work. schema/memory.cue explains each field.
type Memory struct {
	MinQuality float64 `json:"min_quality"`
}
