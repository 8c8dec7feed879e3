//go:build !linux

package wire

func appendIsolation(identity []byte) []byte { return identity }
