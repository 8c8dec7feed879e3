// Package confine runs a command under a plan that the Linux kernel enforces.
//
// The calling program starts itself again as a supervisor, which arranges the mounts, starts the command
// under Landlock and seccomp, and stays until the command's last background job has ended. The supervisor
// makes each connection on the command's behalf, and notes what the command was refused.
//
// There is no PID or network namespace. Process ids and ports therefore mean the same in every call,
// and a server that one call starts can be used and stopped by the next.
//
// uah-hook imports this package, so it must not import net or crypto, or do work as it loads.
package confine

import "syscall"

// Tier says how much of a plan the kernel enforces.
type Tier string

const (
	// Full enforces the whole plan.
	Full Tier = "full"
	// Basic does without namespaces. Inside a writable folder, read-only and hidden paths
	// are then kept by the supervisor alone, which a program can outrace.
	Basic Tier = "basic"
	// None enforces nothing.
	None Tier = "none"
)

// Network says what a command may connect to. It can always reach the servers that it started itself.
type Network int

const (
	// NoNetwork allows no host, and no other port of this machine.
	NoNetwork Network = iota
	// Proxied adds the plan's Ports, and the servers of earlier commands in its Session.
	Proxied
	// OpenNetwork allows every host and port.
	OpenNetwork
)

// Plan is what a command may do. The zero Plan reads everything, writes nothing and reaches nothing.
//
// Paths are absolute and literal, and a folder stands for all that it holds. The longest path decides.
// For one and the same path, Read beats Hide, and Hide and ReadOnly beat Write.
// A path that grants something is ignored if it leads through a link in a writable folder.
type Plan struct {
	// Write names what may be changed. Absent paths are skipped. Terminals, /dev/null and /dev/shm need no entry.
	Write []string
	// Make names further writable folders, which are created if they are absent.
	Make []string
	// ReadOnly names what may not be changed, moved or, if it is absent, created.
	ReadOnly []string
	// Hide names what may be neither read nor changed. Absent paths are skipped.
	Hide []string
	// Empty names folders that are hidden without tripping a program that walks the tree: they can be listed,
	// and show only their exceptions. At the Basic tier they are merely ReadOnly.
	Empty []string
	// Read names exceptions to Hide and Empty.
	Read []string
	// Sockets names the unix sockets that may be used, beside those that confined commands made.
	Sockets []string

	Network Network
	// Ports names the loopback TCP ports that a Proxied command may use, such as its proxy's.
	Ports []int
	// Loopback lets a Proxied command use every loopback TCP port.
	Loopback bool
	// Session joins commands, so that each may signal the others' background jobs and use their servers.
	Session string
	// EndJobs kills whatever the command leaves running.
	EndJobs bool
}

// Result is how a command ended.
type Result struct {
	// Code is the exit code, or 128 plus Signal.
	Code int
	// Signal is the signal that killed the command, if one did.
	Signal syscall.Signal
	// Denials lists the first things of each kind that were refused. It explains, and may miss some.
	Denials []Denial
	// Moved lists the absent ReadOnly paths that appeared all the same, also through earlier background jobs of the Session.
	Moved []Move
	// Jobs says that background jobs are still running, and still confined.
	Jobs bool
}

// MaxDenials is the most denials that one Result lists.
const MaxDenials = 100

// Denial is something that a command tried and was refused, Count times.
type Denial struct {
	Kind   Kind   `json:"kind"`
	Target string `json:"target"`
	Count  int    `json:"count"`
}

// Kind says what a Denial's target is.
type Kind string

// The kinds of denial.
const (
	DeniedRead    Kind = "read"    // a path
	DeniedWrite   Kind = "write"   // a path
	DeniedSocket  Kind = "socket"  // a unix socket's path, or "@" and its abstract name
	DeniedConnect Kind = "connect" // "address:port", or "udp"
	DeniedSignal  Kind = "signal"  // a process id
)

// Move is a protected name that appeared, and where it was put. Nothing is deleted, since a person may have made it.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}
