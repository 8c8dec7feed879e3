//go:build unix

package wire

import (
	"strconv"
	"strings"
	"syscall"
)

// isInherited picks the variables that a server is started with: those that it, or git, reads for itself.
// What concerns one call comes with its request. A hook's temp folder may be gone long before the server is.
func isInherited(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "UAH_WORKER", "UAH_ROLE", "UAH_STATE", "UAH_CYCLE", "UAH_CHANNEL", "UAH_SERVED", "UAH_SHELL", "UAH_SESSION", "UAH_PROJECT",
		"GIT_EDITOR", "GIT_PAGER", "GIT_ASKPASS", "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS":
		return false
	case "PATH", "HOME", "USER", "TZ", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME",
		"LD_LIBRARY_PATH", "DEVELOPER_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy":
		return true
	}
	return strings.HasPrefix(name, "UAH_") || strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "OTEL_")
}

// appendLimits describes what a child of this process could not shake off.
func appendLimits(identity []byte) []byte {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	priority, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
	numbers := append(make([]uint64, 0, 32), uint64(mask), uint64(priority))
	for resource := range limitKinds {
		var limit syscall.Rlimit
		_ = syscall.Getrlimit(resource, &limit)                         // one that this system lacks stays 0
		numbers = append(numbers, uint64(limit.Cur), uint64(limit.Max)) //nolint:unconvert // they are signed on some systems
	}
	for _, n := range numbers {
		identity = strconv.AppendUint(append(identity, 0), n, 36)
	}
	return appendIsolation(identity)
}

// limitKinds covers the limits on time, memory, files and processes, which every system numbers first.
const limitKinds = 10
