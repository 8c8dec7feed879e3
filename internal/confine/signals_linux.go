package confine

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// onSignal lets a command signal the processes of its session. Landlock alone would allow only its own.
func (s *supervisor) onSignal(c *call) error {
	target, signal := c.integer(0), unix.Signal(c.integer(1))
	if c.number == unix.SYS_TGKILL || c.number == unix.SYS_RT_TGSIGQUEUEINFO {
		signal = unix.Signal(c.integer(2))
	}
	if signal == unix.SIGTSTP || signal == unix.SIGSTOP {
		s.sentStop.Store(true)
	}
	switch c.number {
	case unix.SYS_KILL:
		if target <= 0 {
			return s.signalGroup(c, -target, signal)
		}
	case unix.SYS_FCNTL:
		if owner := c.integer(2); owner != 0 && s.supervisorOf(owner) == 0 {
			return s.refuse(DeniedSignal, strconv.Itoa(owner))
		}
		return errProceed
	case unix.SYS_PIDFD_SEND_SIGNAL:
		return s.signalByDescriptor(c, signal)
	}
	if s.supervisorOf(target) == os.Getpid() {
		return errProceed
	}
	return s.signalOne(target, signal)
}

func (s *supervisor) signalByDescriptor(c *call, signal unix.Signal) error {
	target := numberIn(c.proc("fdinfo/"+strconv.Itoa(c.integer(0))), "Pid")
	if target <= 0 {
		return unix.ESRCH
	}
	if s.Landlock >= landlockScopes && s.supervisorOf(target) == os.Getpid() {
		return errProceed
	}
	return s.signalOne(target, signal)
}

func (s *supervisor) signalOne(pid int, signal unix.Signal) error {
	// Signal 0 only asks whether a process exists, which /proc tells anyone.
	if err := unix.Kill(pid, 0); err != nil || signal == 0 {
		return err
	}
	if s.supervisorOf(pid) == 0 {
		return s.refuse(DeniedSignal, strconv.Itoa(pid))
	}
	return unix.Kill(pid, signal)
}

// signalGroup signals the session's processes in a group. Group 0 is the caller's own, and group 1 stands for all.
func (s *supervisor) signalGroup(c *call, group int, signal unix.Signal) error {
	caller := numberIn(c.proc("status"), "Tgid")
	own, _ := unix.Getpgid(caller)
	// Unconfined, the command would have led the group that its launcher leads.
	if named, _ := statOf(group); named.parent == os.Getpid() && named.group == os.Getppid() {
		group = named.group
	}
	if group == 0 {
		group = own
	}
	var result error = unix.ESRCH
	for _, pid := range allProcesses() {
		if in, _ := unix.Getpgid(pid); pid == caller || group != 1 && in != group {
			continue
		}
		if s.supervisorOf(pid) != 0 && unix.Kill(pid, signal) == nil {
			result = nil
		} else if errors.Is(result, unix.ESRCH) {
			result = unix.EPERM
		}
	}
	if group == own {
		return unix.Kill(caller, signal)
	}
	if errors.Is(result, unix.EPERM) && signal != 0 {
		return s.refuse(DeniedSignal, strconv.Itoa(-group))
	}
	return result
}

// supervisorOf returns the supervisor in this session that a process descends from, or 0.
// A supervisor adopts its command's orphans, so none of them can leave its line.
func (s *supervisor) supervisorOf(pid int) int {
	return ancestorOf(pid, func(ancestor int) bool {
		return ancestor == os.Getpid() || s.session.has(supervisorMember(ancestor))
	})
}
