package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// fileCall says what a system call does to a path, and which of its arguments say so.
type fileCall struct {
	does       action
	path, from pathArgument
	flags      int
}

// pathArgument holds the indexes of a name, and of the folder from which it starts.
type pathArgument struct{ folder, name int }

const noFolder = -1

type action int

const (
	opens action = iota
	reads
	alters
	overwrites
	creates
	symlinks
	links
	removes
	renames
)

// maxLinks is the most links that the kernel follows in one path.
const maxLinks = 40

func fileCalls() map[uint32]fileCall {
	first, second := pathArgument{0, 1}, pathArgument{2, 3}
	calls := map[uint32]fileCall{
		unix.SYS_OPENAT:    {does: opens, path: first, flags: 2},
		unix.SYS_MKDIRAT:   {does: creates, path: first},
		unix.SYS_MKNODAT:   {does: creates, path: first},
		unix.SYS_SYMLINKAT: {does: symlinks, path: pathArgument{1, 2}},
		unix.SYS_UNLINKAT:  {does: removes, path: first},
		unix.SYS_FCHMODAT:  {does: alters, path: first},
		unix.SYS_TRUNCATE:  {does: alters, path: pathArgument{noFolder, 0}},
		unix.SYS_LINKAT:    {does: links, from: first, path: second},
		unix.SYS_RENAMEAT2: {does: renames, from: first, path: second},
	}
	addOwnFileCalls(calls)
	return calls
}

// onFile notes a call that the plan forbids, and refuses it where the kernel would not.
// A program can outrace this look at its arguments, so only what the kernel refuses is certain.
func (s *supervisor) onFile(c *call, f fileCall) error {
	does := f.does
	if does == opens {
		switch flags := c.integer(f.flags); {
		case flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0:
			does = creates
		case flags&unix.O_CREAT != 0:
			does = overwrites
		case flags&writeFlags != 0:
			does = alters
		default:
			does = reads
		}
	}
	path := s.locate(c, f.path, does == reads || does == alters || does == overwrites)
	switch {
	case path == "":
		return errProceed
	case does == reads:
		return s.onRead(path)
	case does == renames || does == links:
		return s.onMove(does, s.locate(c, f.from, false), path)
	case does == symlinks && s.leadsToAbsent(path, "") && !exists(path):
		return s.refuse(DeniedWrite, path)
	case does == removes && s.pinned(path) && len(namesIn(path, 1)) == 0:
		return s.refuse(DeniedWrite, path)
	}
	return s.onWrite(does, path)
}

func (s *supervisor) onRead(path string) error {
	switch {
	case path == sshSettings && s.Tier == Full && os.Geteuid() != 0:
		s.adopt.Do(s.mounts.adoptSSHSettings)
	case s.Layout.access(path) != hidden, s.Layout.marksOf(path).has(markEmpty):
	case exists(path):
		return s.refuse(DeniedRead, path)
	case s.Tier == Full && !s.Layout.beneath(markEmpty, path):
		s.denials.add(DeniedRead, path) // The cover does not show whether it exists.
	}
	return errProceed
}

func (s *supervisor) onWrite(does action, path string) error {
	access := s.Layout.access(path)
	if access == writable {
		return errProceed
	}
	// A call that fails anyway is no denial, and "mkdir -p" needs to hear that a folder exists.
	mustExist := does == alters || does == removes
	if does != overwrites && exists(path) != mustExist && (access != hidden || s.Tier == Basic || !mustExist) {
		return errProceed
	}
	if s.landlockKeeps(path) && (does != alters || s.Tier == Full) {
		s.denials.add(DeniedWrite, path)
		return errProceed
	}
	return s.refuse(DeniedWrite, path)
}

func (s *supervisor) onMove(does action, from, to string) error {
	switch {
	case from == "" || !exists(from):
		return errProceed
	case does == renames && s.pinned(from):
		return s.refuse(DeniedWrite, from)
	case does == renames && s.pinned(to), s.leadsToAbsent(to, from):
		return s.refuse(DeniedWrite, to)
	case s.Layout.access(from) == writable:
	case does == renames:
		return s.onWrite(removes, from)
	case !s.landlockKeeps(from):
		return unix.EXDEV // The kernel says this of a link across mounts, and programs then copy.
	}
	return s.onWrite(overwrites, to)
}

// landlockKeeps says whether Landlock refuses to change a path that is not writable.
// Elsewhere only a mount would, and the path may be absent, or have lost its mount.
func (s *supervisor) landlockKeeps(path string) bool {
	return !s.Layout.beneathWritable(path) && !within(path, "/dev/pts")
}

func (s *supervisor) pinned(path string) bool {
	return s.Layout.marksOf(path).has(markPin) && s.Layout.around(path) == writable
}

// leadsToAbsent says whether a protected name would appear if from became path. A from of "" stands for a link.
func (s *supervisor) leadsToAbsent(path, from string) bool {
	return slices.ContainsFunc(s.absent, func(absent string) bool {
		return within(absent, path) && (from == "" || targetOf(from) != from || exists(from+absent[len(path):]))
	})
}

// locate returns the path that an argument names, free of links, or "" if that is unknown or the kernel's affair.
func (s *supervisor) locate(c *call, argument pathArgument, follow bool) string {
	path := c.text(argument.name)
	switch {
	case path == "":
		s.watch.doubt()
		return ""
	case path[0] == '/':
	case argument.folder == noFolder || c.integer(argument.folder) == unix.AT_FDCWD:
		path = c.proc("cwd/") + path
	default:
		path = c.descriptor(argument.folder) + "/" + path
	}
	for range maxLinks {
		folder, name := filepath.Split(strings.TrimRight(path, "/"))
		if folder = realFolder(folder); folder == "" {
			return ""
		}
		path = filepath.Join(folder, name)
		access := s.Layout.access(path)
		if access == hidden && s.madeByCommand(path) {
			return ""
		}
		if access == hidden && (s.Tier == Full || !follow) {
			return path
		}
		if within(path, "/proc") || within(path, "/dev") && access == readable {
			return ""
		}
		target := path
		if follow {
			target = targetOf(path)
		}
		if target == path {
			return path
		}
		path = target
	}
	return ""
}

func realFolder(path string) string {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	resolved, _ := os.Readlink(ownDescriptor(fd))
	return resolved
}

func exists(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil
}
