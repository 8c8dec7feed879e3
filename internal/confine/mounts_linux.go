package confine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// refuser is a device on a mount that allows none, so that not even root can open it.
	refuser = ".uah-hidden"
	// blankFile is an empty file of mode 0, in the state folder.
	blankFile = "blank"
	// maxStandIns is the most names of one hidden folder whose use is noticed.
	maxStandIns = 32
	// maxCovers is the most hidden folders that get stand-ins. A home may hide a hundred, and the rest share one cover.
	maxCovers = 8
	// maxTries is how often a mount is tried on a path that keeps being replaced.
	maxTries = 100
)

// mounts makes the supervisor's own mount namespace show a layout.
type mounts struct {
	layout
	// standIns are the links in hidden folders. Following one sets its access time, at no cost to the command.
	standIns []string
	// sealed says that something is closed by its mode alone, which root must then not override.
	sealed bool
	// watched holds the hidden folders that get stand-ins.
	watched []string
	// sharedCover and sharedBlank are where the first of each was mounted, to be copied from there.
	sharedCover, sharedBlank string
}

func (m *mounts) arrange(state string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("part the mounts from the machine's: %w", err)
	}
	changes := m.changes()
	// What is writable, or shows through a cover, has to be copied before anything changes.
	copies := map[string]int{}
	defer func() {
		for _, tree := range copies {
			unix.Close(tree)
		}
	}()
	for _, p := range changes {
		var err error
		switch {
		case m.access(p.path) == writable || m.around(p.path) == hidden:
			copies[p.path], err = copyTree(p.path)
		case m.sharedBlank == "" && m.needsBlank(p):
			copies[p.path], err = copyBlank(state)
			m.sealed, m.sharedBlank = true, p.path
		case m.access(p.path) == hidden && p.has(markFolder) && !p.has(markEmpty):
			m.watched = append(m.watched, p.path)
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", p.path, err)
		}
	}
	slices.SortStableFunc(m.watched, byLikelyCredentials)
	m.watched = m.watched[:min(len(m.watched), maxCovers)]
	if err := m.lockDown(); err != nil {
		return err
	}
	for _, p := range changes {
		if err := m.changeWhilePresent(p, copies); err != nil {
			return fmt.Errorf("mount %s: %w", p.path, err)
		}
	}
	return nil
}

// changeWhilePresent allows for a path that vanishes meanwhile, as a terminal does, or is replaced, as git's config is.
func (m *mounts) changeWhilePresent(p place, copies map[string]int) (err error) {
	for range maxTries {
		if err = m.change(p, copies); !errors.Is(err, unix.ENOENT) {
			return err
		}
		if appeared(p.path) == "" {
			return nil
		}
	}
	return err
}

// byLikelyCredentials puts folders such as ~/.ssh before the system's, and before the settings that lie deeper in a home.
func byLikelyCredentials(a, b string) int {
	undotted := func(folder string) int {
		if strings.HasPrefix(filepath.Base(folder), ".") {
			return 0
		}
		return 1
	}
	return cmp.Or(undotted(a)-undotted(b), strings.Count(a, "/")-strings.Count(b, "/"))
}

// needsBlank says that a hidden file must still look like a file. Tools that walk a repository, such as pytest, trip on a device.
// Root gets the device all the same in another user's folder, where it cannot work without overriding modes.
func (m *mounts) needsBlank(p place) bool {
	var folder unix.Stat_t
	return m.access(p.path) == hidden && !p.has(markFolder) && m.inRepository(p.path) &&
		(os.Geteuid() != 0 || unix.Stat(filepath.Dir(p.path), &folder) == nil && folder.Uid == 0)
}

func copyBlank(state string) (int, error) {
	path := filepath.Join(state, blankFile)
	if err := unix.Mknod(path, unix.S_IFREG, 0); err != nil && !errors.Is(err, unix.EEXIST) {
		return -1, err
	}
	return copyTree(path)
}

// changes lists the places that need a mount.
func (m *mounts) changes() []place {
	return slices.DeleteFunc(slices.Clone(m.layout), func(p place) bool {
		return p.path == "/" || p.has(markAbsent) || m.access(p.path) == m.around(p.path)
	})
}

// maintain protects a file again once it has been replaced from outside, as by an editor, which removes its mount.
func (m *mounts) maintain() {
	table, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	files := slices.DeleteFunc(m.changes(), func(p place) bool {
		return p.has(markFolder) || m.access(p.path) > m.around(p.path) || within(p.path, "/dev")
	})
	// Some editors move the old file away, and its mount with it. Only looking again finds the new one.
	const lookAgain = 1000 // milliseconds
	for len(files) > 0 {
		for _, p := range files {
			var stat unix.Statx_t
			if unix.Statx(unix.AT_FDCWD, p.path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat) == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 {
				_ = m.change(p, nil) // The next look tries again.
			}
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(table), Events: unix.POLLPRI}}, lookAgain)
	}
}

// lockDown makes everything read-only, and pins what leads to protected paths.
//
// A mount point cannot be renamed, even when it lies buried under the writable copy.
// Burying the pins keeps each writable folder one mount, so files can still be moved within it.
func (m *mounts) lockDown() error {
	if m.access("/") != writable {
		if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("make the mounts read-only: %w", err)
		}
	}
	for _, p := range m.layout {
		if p.has(markPin) && m.around(p.path) == writable {
			if err := bind(p.path, p.path, 0); err != nil && !errors.Is(err, unix.ENOENT) {
				return fmt.Errorf("pin %s: %w", p.path, err)
			}
		}
	}
	return nil
}

func (m *mounts) change(p place, copies map[string]int) error {
	tree, copied := copies[p.path]
	switch access := m.access(p.path); {
	case access == writable:
		return attach(tree, p.path, 0)
	case copied:
		return attach(tree, p.path, unix.MOUNT_ATTR_RDONLY)
	case access == readable:
		return bind(p.path, p.path, unix.MOUNT_ATTR_RDONLY)
	case p.has(markFolder):
		return m.coverFolder(p.path, copies)
	case m.sharedBlank != "" && m.needsBlank(p):
		blank, err := copyTree(m.sharedBlank)
		if err != nil {
			break
		}
		defer unix.Close(blank)
		// If the first blank's file has been replaced since, this is a copy of the new file.
		if stat := (unix.Stat_t{}); unix.Fstat(blank, &stat) == nil && stat.Mode == unix.S_IFREG && stat.Size == 0 {
			return attach(blank, p.path, 0)
		}
	}
	return bind("/dev/null", p.path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
}

// coverFolder hides a folder under an empty one, with a place for each exception.
func (m *mounts) coverFolder(folder string, copies map[string]int) error {
	var names, exceptions []string
	for path := range copies {
		if within(path, folder) && m.around(path) == hidden {
			exceptions = append(exceptions, path)
		}
	}
	mode := os.FileMode(0o111)
	switch {
	case m.marksOf(folder).has(markEmpty):
		mode = 0o555
	case m.inRepository(folder):
		// Git would commit stand-ins, and take files that it cannot find for deleted. It leaves alone what it may not look at.
		m.sealed = m.sealed || len(exceptions) == 0
	case slices.Contains(m.watched, folder):
		names = namesIn(folder, maxStandIns)
	}
	if mode == 0o111 && len(names)+len(exceptions) == 0 {
		if m.sharedCover != "" {
			return bind(m.sharedCover, folder, 0)
		}
		mode = 0
	}
	const flags = unix.MS_NODEV | unix.MS_NOSUID | unix.MS_NOEXEC | unix.MS_STRICTATIME
	if err := unix.Mount("uah", folder, "tmpfs", flags, fmt.Sprintf("mode=%o", mode)); err != nil {
		return err
	}
	if mode == 0 {
		m.sharedCover = folder
	}
	for _, path := range exceptions {
		if err := makeMountPoint(path, m.marksOf(path), mode); err != nil {
			return err
		}
	}
	if len(names) == 0 || unix.Mknod(filepath.Join(folder, refuser), unix.S_IFCHR, 0) != nil {
		return unix.MountSetattr(unix.AT_FDCWD, folder, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	for _, name := range names {
		path := filepath.Join(folder, name)
		if unix.Symlink(refuser, path) == nil && unix.Lutimes(path, make([]unix.Timeval, 2)) == nil {
			m.standIns = append(m.standIns, path)
		}
	}
	return nil
}

func (m *mounts) inRepository(folder string) bool {
	for folder != "/" && m.beneathWritable(filepath.Dir(folder)) {
		if filepath.Base(folder) == ".git" {
			return false
		}
		folder = filepath.Dir(folder)
		// .git is a folder with a HEAD, or a file. Other sandboxes leave empty folders of that name in /tmp.
		if err := unix.Access(filepath.Join(folder, ".git", "HEAD"), unix.F_OK); !errors.Is(err, unix.ENOENT) {
			return true
		}
	}
	return false
}

// followed lists the hidden paths that the command tried to reach.
func (m *mounts) followed() []string {
	return slices.DeleteFunc(slices.Clone(m.standIns), func(path string) bool {
		var stat unix.Stat_t
		return unix.Lstat(path, &stat) != nil || stat.Atim.Sec == 0
	})
}

func makeMountPoint(path string, m marks, mode os.FileMode) error {
	if m.has(markFolder) {
		return os.MkdirAll(path, mode)
	}
	if err := os.MkdirAll(filepath.Dir(path), mode); err != nil {
		return err
	}
	if err := unix.Mknod(path, unix.S_IFREG, 0); !errors.Is(err, unix.EEXIST) {
		return err
	}
	return nil
}

// copyTree copies the mounts at path. A background job may have put a link on the way since the survey.
func copyTree(path string) (int, error) {
	fd, err := openExactly(path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	return unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
}

func bind(from, to string, limits uint64) error {
	tree, err := copyTree(from)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return attach(tree, to, limits)
}

func attach(tree int, path string, limits uint64) error {
	if limits != 0 {
		if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: limits}); err != nil {
			return err
		}
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}
