//go:build conformance

// Package outside tests uah against other people's programs. One that is missing fails the test.
package outside

import (
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func TestCases(t *testing.T) { harness.Run(t, "cases") }
