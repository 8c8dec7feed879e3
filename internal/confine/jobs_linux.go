package confine

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// echoTime is how far apart two processes of a group may notice the same signal.
const echoTime = 50 * time.Millisecond

// takeRequests does what the caller asks, and kills the command if the caller is killed.
func (s *supervisor) takeRequests() {
	for {
		r, err := s.line.receiveRequest()
		if err != nil {
			s.abandoned.Store(true)
			s.signalCommand(unix.SIGKILL)
			return
		}
		s.watch.accept(r.Accept)
		if r.Signal != 0 && !s.sentToGroup(r.Signal) {
			s.signalCommand(r.Signal)
		}
	}
}

// sentToGroup says that the command has had this signal already, as with Ctrl-C. Many programs take a second as "quit at once".
func (s *supervisor) sentToGroup(signal syscall.Signal) bool {
	if group, _ := unix.Getpgid(int(s.command.Load())); group != unix.Getpgrp() || !slices.Contains(passedOn, signal) {
		return false
	}
	asked := time.Now()
	time.Sleep(echoTime)
	when, caught := s.caught.LoadAndDelete(signal)
	return caught && asked.Sub(when.(time.Time)) < 10*echoTime
}

func (s *supervisor) signalCommand(signal syscall.Signal) {
	if pid := s.command.Load(); pid != 0 {
		_ = unix.Kill(int(pid), signal)
	}
}

// waitForCommand also collects the orphans that end meanwhile.
func (s *supervisor) waitForCommand(command int) syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		switch pid, _ := syscall.Wait4(-1, &status, unix.WUNTRACED|unix.WALL, nil); {
		case pid != command:
		case status.Stopped():
			s.stopGroup(command)
		default:
			s.command.Store(0)
			return status
		}
	}
}

// stopGroup lets a shell see that its job has stopped when the command suspends itself, as an editor does.
// Ctrl-Z reaches the whole group already, and a second signal could arrive after fg and stop the job again.
func (s *supervisor) stopGroup(command int) {
	if !s.sentStop.Swap(false) {
		return
	}
	if stat, err := statOf(command); err == nil && stat.state == "T" && stat.terminalGroup == unix.Getpgrp() {
		_ = unix.Kill(0, unix.SIGTSTP)
	}
}

// finish reports how the command ended, and stays for as long as its background jobs need their calls answered.
func (s *supervisor) finish(status syscall.WaitStatus) {
	// A command that was cut off with its caller has left no job on purpose.
	for (s.Plan.EndJobs || s.abandoned.Load()) && jobsRemain() {
		killDescendants(func(processStat) bool { return true })
		time.Sleep(time.Millisecond)
	}
	ended := report{Status: status, Jobs: jobsRemain(), Moved: s.takeMoved()}
	known := s.denials.all()
	for _, path := range s.mounts.followed() {
		if !slices.ContainsFunc(known, func(d Denial) bool { return within(d.Target, path) }) {
			s.denials.add(DeniedRead, path)
		}
	}
	ended.Denials = s.denials.all()
	if ended.Jobs {
		// Jobs that have left the caller's group must outlive a signal to that group.
		_, _ = unix.Setsid()
		_ = unix.Chdir("/")
	}
	if s.abandoned.Load() || s.line.sendReport(ended) != nil {
		moved, _ := s.watch.moveAside() // Nobody else is left to do it.
		s.session.leaveWord(append(ended.Moved, moved...))
	}
	for ended.Jobs {
		if _, err := syscall.Wait4(-1, nil, unix.WALL, nil); errors.Is(err, unix.ECHILD) {
			s.lookForAbsent()
			return
		}
	}
}

func jobsRemain() bool {
	for {
		pid, err := syscall.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if pid == 0 || errors.Is(err, unix.ECHILD) {
			return pid == 0
		}
	}
}

// killDescendants kills the processes below this one that match, and reports whether any was still alive.
func killDescendants(matches func(processStat) bool) (killed bool) {
	for _, pid := range allProcesses() {
		stat, err := statOf(pid)
		if err == nil && matches(stat) && ancestorOf(pid, func(ancestor int) bool { return ancestor == os.Getpid() }) != 0 {
			killed = unix.Kill(pid, unix.SIGKILL) == nil && stat.state != "Z" || killed
		}
	}
	return killed
}
