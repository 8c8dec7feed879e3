package confine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// peer is a unix socket that a command may connect to.
type peer struct {
	// address leads to the very file that was judged, whatever has become of its name.
	address []byte
	file    int
	own     bool
}

func (p peer) close() { unix.Close(p.file) }

// fileID tells a file from all others.
type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID { return fileID{uint64(stat.Dev), stat.Ino} } //nolint:unconvert // It is narrower on some architectures.

// allowedSockets identifies the plan's sockets before the command can put others in their places.
func allowedSockets(l layout) []fileID {
	var ids []fileID
	for _, p := range l {
		var stat unix.Stat_t
		if p.has(markSocket) && unix.Lstat(p.path, &stat) == nil {
			ids = append(ids, idOf(&stat))
		}
	}
	return ids
}

// findPeer judges a sockaddr_un. Being in a writable folder proves nothing: agents and terminals keep sockets in /tmp.
func (s *supervisor) findPeer(c *call, address []byte) (peer, error) {
	name := address[2:]
	if len(name) == 0 {
		return peer{}, unix.EINVAL
	}
	if name[0] == 0 {
		inode, err := findUnixServer(func(server unixServer) bool { return bytes.Equal(server.name, name) }, s.mayUse)
		if err == nil && !s.mayUse(inode) {
			err = s.refuse(DeniedSocket, "@"+string(bytes.Trim(name, "\x00")))
		}
		return peer{address, -1, s.owns(inode)}, err
	}

	path := unix.ByteSliceToString(name)
	if rest, ok := strings.CutPrefix(path, "/proc/self/"); ok {
		path = c.proc(rest)
	} else if path[0] != '/' {
		path = c.proc("cwd/") + path
	}
	file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return peer{}, err
	}
	p := peer{address: append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), ownDescriptor(file)...), file: file}
	if p.own, err = s.judgeSocketFile(file); err != nil {
		p.close()
	}
	return p, err
}

func (s *supervisor) judgeSocketFile(file int) (own bool, err error) {
	var stat unix.Stat_t
	if err := unix.Fstat(file, &stat); err != nil {
		return false, err
	}
	path := targetOf(ownDescriptor(file))
	access := s.Layout.access(path)
	switch {
	case slices.Contains(s.allowedSockets, idOf(&stat)):
		return false, nil
	case s.Layout.marksOf(path).has(markSocket) && !s.Layout.beneathWritable(path):
		return false, nil // Its server has started since, or started again.
	case stat.Mode&unix.S_IFMT != unix.S_IFSOCK && access != hidden:
		return false, unix.ECONNREFUSED
	}
	device := deviceOf(file)
	inode, err := findUnixServer(func(server unixServer) bool {
		return server.fileInode == uint32(stat.Ino) && server.fileDevice == device
	}, s.mayUse)
	switch {
	case err == nil && s.mayUse(inode):
		return s.owns(inode), nil
	case err != nil && access == writable:
		return false, err // Programs tidy up a socket that nothing listens on.
	}
	return false, s.refuse(DeniedSocket, path)
}

// deviceOf returns the kernel's own number for a file's filesystem. On Btrfs and overlays, stat gives another.
func deviceOf(file int) uint32 {
	mount := strconv.Itoa(numberIn("/proc/self/fdinfo/"+strconv.Itoa(file), "mnt_id")) + " "
	table, _ := os.ReadFile("/proc/self/mountinfo")
	for line := range strings.Lines(string(table)) {
		var parent, major, minor uint32
		if rest, ok := strings.CutPrefix(line, mount); ok {
			if _, err := fmt.Sscanf(rest, "%d %d:%d", &parent, &major, &minor); err == nil {
				return major<<20 | minor
			}
		}
	}
	return 0
}

// findUnixServer returns the inode of a matching socket, preferring one that is not usable, since a name can have several.
func findUnixServer(matches func(unixServer) bool, usable func(uint32) bool) (uint32, error) {
	servers, err := unixServers()
	if err != nil {
		return 0, err
	}
	var inode uint32
	err = unix.ECONNREFUSED
	for _, server := range servers {
		if matches(server) && (err != nil || usable(inode)) {
			inode, err = server.inode, nil
		}
	}
	return inode, err
}
