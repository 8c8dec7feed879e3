package confine

import (
	"fmt"
	"hash/fnv"
	"io"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const sessionsFile = "sessions.lock"

// session tells which supervisors and sockets belong to the commands of one Session.
//
// Each supervisor locks one byte of an empty file for itself, and one for each socket of its command.
// The kernel drops the locks when the supervisor ends, so there is nothing to clean up and nothing stale.
type session struct {
	name       string
	folder, fd int
	base       int64
}

// member is a socket's inode number, or a supervisor's process id above those.
type member int64

func supervisorMember(pid int) member { return 1<<32 | member(pid) }

func socketMember(inode uint32) member { return member(inode) }

// joinSession returns nil, which has no members, for a command that is in no session.
func joinSession(state, name string, tier Tier) (*session, error) {
	if name == "" {
		return nil, nil
	}
	folder, err := unix.Open(state, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == nil && tier == Full {
		// A mount that has a file open for writing cannot be made read-only, so the file is opened on a copy.
		defer unix.Close(folder)
		folder, err = unix.OpenTree(folder, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", state, err)
	}
	fd, err := unix.Openat(folder, sessionsFile, unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", filepath.Join(state, sessionsFile), err)
	}
	// Containers may share the file, and each counts its processes from 1.
	s := &session{name, folder, fd, int64(hashOf(name+targetOf("/proc/self/ns/pid"))%(1<<29)) << 33}
	s.add(supervisorMember(unix.Getpid()))
	return s, nil
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, text)
	return hash.Sum64()
}

func (s *session) add(m member) {
	if s != nil {
		// Without the lock, later commands are refused this member.
		_ = unix.FcntlFlock(uintptr(s.fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Start: s.base + int64(m), Len: 1})
	}
}

// has says whether another supervisor added the member. It looks for write locks, which a command cannot take.
func (s *session) has(m member) bool {
	if s == nil {
		return false
	}
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: s.base + int64(m), Len: 1}
	return unix.FcntlFlock(uintptr(s.fd), unix.F_OFD_GETLK, &lock) == nil && lock.Type == unix.F_WRLCK
}
