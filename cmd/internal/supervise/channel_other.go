//go:build !linux

package supervise

import (
	"errors"
	"io"
)

// Only Linux confines commands, so no launch here has a channel or a proxy.

type proxy struct{}

func listen(string, func(message) reply) (io.Closer, error) { return nil, errors.ErrUnsupported }

func send(string, message) (reply, error) { return reply{}, errors.ErrUnsupported }

func (*supervisor) proxyPort() (int, error) { return 0, errors.ErrUnsupported }

func (*supervisor) stopProxy(int) bool { return false }
