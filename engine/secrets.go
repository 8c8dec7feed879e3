package engine

import (
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/own"
)

// HomeSecrets lists the credentials that a home folder may hold, as paths that start with ~/.
func HomeSecrets(own.Key) []string { return places.HomeSecrets() }
