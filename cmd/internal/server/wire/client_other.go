//go:build !unix

package wire

import (
	"errors"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// Ask always fails here, so every hook is answered in a process of its own.
func Ask(string, Request) (runtimes.Reply, error) { return runtimes.Reply{}, errors.ErrUnsupported }
