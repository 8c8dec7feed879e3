package confine

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// sshSettings is the file that ssh reads before those that it includes.
const sshSettings = "/etc/ssh/ssh_config"

// adoptSSHSettings shows the files that distributions include there as the user's own.
// In a user namespace root's files seem to be nobody's, and ssh would refuse to start.
func (m *mounts) adoptSSHSettings() {
	for _, folder := range []string{"/etc/ssh/ssh_config.d", "/etc/crypto-policies/back-ends"} {
		files := map[string][]byte{}
		for _, name := range namesIn(folder, -1) {
			path := filepath.Join(folder, name)
			if text, err := os.ReadFile(path); err == nil {
				files[path] = text
			}
		}
		if len(files) == 0 || m.access(folder) != readable || unix.Mount("uah", folder, "tmpfs", unix.MS_NODEV|unix.MS_NOSUID, "mode=755") != nil {
			continue
		}
		// After a failure, ssh says what it misses.
		for path, text := range files {
			_ = os.WriteFile(path, text, 0o444)
		}
		_ = unix.MountSetattr(unix.AT_FDCWD, folder, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
}
