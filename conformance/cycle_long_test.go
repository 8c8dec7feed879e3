//go:build unix && conformance

package conformance

func init() { kills = 200 }
