//go:build conformance

package harness

import (
	"errors"
	"net"
)

// ReservePort returns a loopback port for a server that must be told one.
// The port is left in TIME_WAIT: for a minute the kernel hands it to nobody else, yet a server may still ask for it.
func ReservePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return 0, err
	}
	accepted, err := listener.Accept()
	if err == nil {
		err = accepted.Close() // The end that closes first is the one that waits.
	}
	return listener.Addr().(*net.TCPAddr).Port, errors.Join(err, client.Close())
}
