package engine

import "github.com/universal-agent-harness/uah/engine/internal/effects/places"

// HomeSecrets lists the credentials that a home folder may hold, as paths that start with ~/.
func HomeSecrets() []string { return places.HomeSecrets() }
