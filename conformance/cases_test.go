// Package conformance tests uah from outside, as its users meet it.
package conformance

import (
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func TestCases(t *testing.T) { harness.Run(t, "cases") }
