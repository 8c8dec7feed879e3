package confine

import "golang.org/x/sys/unix"

// rootKeeps lets root go on owning files and changing user, as it does when it unpacks an archive or starts a database.
// None of these reaches past a read-only mount or Landlock.
const rootKeeps = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE

// capabilities returns the first 32 capabilities of the calling thread.
func capabilities() uint32 {
	var sets [2]unix.CapUserData
	if unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]) != nil {
		return 0
	}
	return sets[0].Effective
}

// dropPrivileges leaves the calling thread at most these capabilities, and no way to gain more.
func dropPrivileges(keep uint32) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	keep &= capabilities()
	sets := [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}
