package confine

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// NewestLandlock is the newest version of Landlock that is used. Tests lower it to stand for older kernels.
var NewestLandlock = math.MaxInt

// The versions of Landlock that brought what is used here.
const (
	landlockRenames  = 2 // Linux 5.19
	landlockTruncate = 3 // Linux 6.2
	landlockScopes   = 6 // Linux 6.12
	landlockSockets  = 9
)

const (
	readFile    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	changeFile  = readFile | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	useSocket   = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	makeDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	changeTree  = changeFile | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
)

// devices are those in /dev that any command may use. The rest include disks, which hold the hidden files too.
var devices = []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "dri", "kfd", "dxg"}

// landlockVersion returns 0 where there is no Landlock.
func landlockVersion() int {
	version, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return min(int(version), NewestLandlock)
}

func supported(tier Tier, landlock int) error {
	switch {
	case architecture == 0:
		return errors.New("commands can be confined only on amd64 and arm64")
	case landlock == 0:
		return errors.New("this kernel has no Landlock, or it is switched off")
	case landlock < landlockRenames:
		return errors.New("confinement needs the Landlock of Linux 5.19 or later")
	case landlock < landlockTruncate && tier == Basic:
		return errors.New("without namespaces, confinement needs the Landlock of Linux 6.2 or later")
	}
	return nil
}

// ruleset is built by hand because go-landlock restricts every thread, and the supervisor's must stay free.
type ruleset struct {
	fd      int
	handled uint64
	err     error
}

func newRuleset(o order, streams int) (*ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: changeTree | makeDevices}
	if o.Landlock < landlockTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if o.Landlock >= landlockScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if o.Landlock >= landlockSockets {
		attr.Handled_access_fs |= useSocket
	}
	fd, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	r := &ruleset{fd: int(fd), handled: attr.Handled_access_fs}
	r.allowLayout(o.Layout, o.Tier)
	r.allowDevices()
	r.allowStreams(streams)
	return r, r.err
}

func (r *ruleset) allowLayout(l layout, tier Tier) {
	// At the full tier, mounts do the hiding.
	closed := []string{"/dev"}
	for _, p := range l {
		if tier == Basic && p.has(markHide) && l.access(p.path) == hidden {
			closed = append(closed, p.path)
		}
	}
	r.allowReading("/", closed)
	for _, p := range l {
		if p.has(markRead) && tier == Basic {
			r.allowReading(p.path, slices.DeleteFunc(slices.Clone(closed), func(path string) bool { return path == p.path }))
		}
		if p.has(markSocket) {
			r.allow(p.path, useSocket)
		}
		switch {
		case !p.has(markWrite) || l.access(p.path) != writable:
		case p.has(markFolder):
			r.allow(p.path, changeTree)
		default:
			r.allow(p.path, changeFile)
		}
	}
}

// allowReading allows all of path but what is closed, by allowing the neighbours of each folder on the way there.
func (r *ruleset) allowReading(path string, closed []string) {
	var names []string // These are known even if the folder cannot be listed, as /home often cannot.
	for _, c := range closed {
		if c == path {
			return
		}
		if within(c, path) {
			name, _, _ := strings.Cut(strings.TrimPrefix(c[len(path):], "/"), "/")
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		r.allow(path, readFile)
		return
	}
	names = append(names, namesIn(path, -1)...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r.allowReading(filepath.Join(path, name), closed)
	}
}

func (r *ruleset) allowDevices() {
	for _, name := range namesIn("/dev", -1) {
		if slices.Contains(devices, name) || strings.HasPrefix(name, "nvidia") {
			r.allow("/dev/"+name, changeFile)
		}
	}
}

// allowStreams lets /dev/stdout and its like be opened, wherever the caller sent them.
func (r *ruleset) allowStreams(streams int) {
	for fd := range streams {
		var stat unix.Stat_t
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil || unix.Fstat(fd, &stat) != nil {
			continue
		}
		rights := uint64(changeFile)
		if flags&unix.O_ACCMODE == unix.O_RDONLY {
			rights = readFile
		}
		switch stat.Mode & unix.S_IFMT {
		case unix.S_IFDIR:
			r.err = fmt.Errorf("descriptor %d is a folder, which would lead round the plan", fd)
		case unix.S_IFREG, unix.S_IFCHR:
			_ = r.add(fd, rights) // Files in memory take no rule, and need none.
		}
	}
}

// allow passes over what cannot be opened, which leaves it refused.
func (r *ruleset) allow(path string, rights uint64) {
	fd, err := openExactly(path)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if err := r.add(fd, rights); err != nil && !errors.Is(err, unix.EBADFD) {
		r.err = fmt.Errorf("add a Landlock rule for %s: %w", path, err)
	}
}

func (r *ruleset) add(fd int, rights uint64) error {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	if rule.Allowed_access == 0 {
		return nil
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return failure(errno)
}

// enforce restricts the calling thread, and all that it starts.
func (r *ruleset) enforce() error {
	_, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0)
	return failure(errno)
}

func failure(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
