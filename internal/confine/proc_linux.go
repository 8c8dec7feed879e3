package confine

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processStat is part of /proc/PID/stat.
type processStat struct {
	state                                 string
	parent, group, session, terminalGroup int
}

func statOf(pid int) (processStat, error) {
	line := readSmall("/proc/" + strconv.Itoa(pid) + "/stat")
	var p processStat
	var terminal int
	// The name before the bracket is the process's own choice.
	_, err := fmt.Sscan(line[strings.LastIndexByte(line, ')')+1:], &p.state, &p.parent, &p.group, &p.session, &terminal, &p.terminalGroup)
	return p, err
}

func allProcesses() []int {
	var pids []int
	for _, name := range namesIn("/proc", -1) {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// ancestorOf returns the nearest ancestor of a process that matches, or 0.
func ancestorOf(pid int, matches func(int) bool) int {
	for {
		stat, err := statOf(pid)
		if err != nil || stat.parent == 0 {
			return 0
		}
		if pid = stat.parent; matches(pid) {
			return pid
		}
	}
}

// field returns the value of a "Name: value" line, or "".
func field(text, name string) string {
	_, rest, _ := strings.Cut(text, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// numberIn returns the value of a "Name: value" line of a file, or 0.
func numberIn(file, name string) int {
	n, _ := strconv.Atoi(field(readSmall(file), name))
	return n
}

// readSmall returns the start of a file, or "". Unlike os.ReadFile, it does not start Go's poller.
func readSmall(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	buffer := make([]byte, os.Getpagesize())
	n, _ := unix.Read(fd, buffer)
	return string(buffer[:max(n, 0)])
}
