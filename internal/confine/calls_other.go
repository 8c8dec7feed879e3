//go:build linux && !amd64 && !arm64

package confine

// The filter knows no other architecture's calls.
const architecture = 0

func addOwnFileCalls(map[uint32]fileCall) {}
