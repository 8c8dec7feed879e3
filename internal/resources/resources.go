// Package resources names the MCP servers whose resources are assets, and says how a fetch of one went.
package resources

import "time"

// Source is an entry of the register's sources. schema/claims.cue explains each field.
type Source struct {
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	Token   string   `json:"token,omitempty"`
	Include []string `json:"include"`
	MaxAge  string   `json:"max_age"`
	Timeout string   `json:"timeout"`
}

// Fetched is how one source's fetch went.
type Fetched struct {
	Name string `json:"name"`
	// Error says why nothing of the source is used.
	Error   string    `json:"error,omitempty"`
	Assets  int       `json:"assets"`
	Until   time.Time `json:"until,omitzero"`
	Skipped []Skipped `json:"skipped"`
}

// Skipped is a resource that was left out.
type Skipped struct {
	URI string `json:"uri"`
	Why string `json:"why"`
}
