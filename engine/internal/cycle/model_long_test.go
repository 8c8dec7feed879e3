//go:build conformance

package cycle

func init() { sequences = "150" }
