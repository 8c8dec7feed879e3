package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
)

// fileSystem shows a module its job's files, the folders that lead to them, and
// nothing else: not even their times, owners or inode numbers.
type fileSystem struct {
	wasi.UnimplementedFS
	// files is sorted by At.
	files []File
	// parts make up the joined file, and ends holds where in it each of them ends.
	parts []File
	ends  []int64
	// near is the host folder of the last file read. Files are mostly read in
	// order, and opening each from the top costs a system call for every folder on the way.
	near     *os.Root
	nearName [2]string
}

func newFileSystem(files, parts []File) *fileSystem {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.At, b.At) })
	s := &fileSystem{files: files, parts: parts, ends: make([]int64, len(parts))}
	var end int64
	for i, part := range parts {
		end += part.Size
		s.ends[i] = end
	}
	return s
}

// from returns the files at or after a name.
func (s *fileSystem) from(name string) []File {
	i, _ := slices.BinarySearchFunc(s.files, name, func(f File, name string) int { return strings.Compare(f.At, name) })
	return s.files[i:]
}

func (s *fileSystem) find(name string) wasi.File {
	name = path.Clean(name)
	if name == "." {
		return &folder{files: s.files}
	}
	if files := s.from(name); len(files) > 0 && files[0].At == name {
		return &file{File: files[0], system: s}
	}
	if files := s.from(name + "/"); len(files) > 0 && strings.HasPrefix(files[0].At, name+"/") {
		return &folder{prefix: name + "/", files: files}
	}
	forbid("tried to open %.200q, which is outside the files declared for it", name)
	return nil
}

func (s *fileSystem) OpenFile(name string, flag wasi.Oflag, _ fs.FileMode) (wasi.File, wasi.Errno) {
	if flag&(wasi.O_WRONLY|wasi.O_CREAT|wasi.O_TRUNC|wasi.O_APPEND) != 0 {
		forbid("tried to write to %.200q, and plugins may only read", name)
	}
	return s.find(name), 0
}

func (s *fileSystem) Stat(name string) (sys.Stat_t, wasi.Errno)  { return s.find(name).Stat() }
func (s *fileSystem) Lstat(name string) (sys.Stat_t, wasi.Errno) { return s.find(name).Stat() }

func (s *fileSystem) Readlink(name string) (string, wasi.Errno) {
	s.find(name)
	return "", wasi.EINVAL
}

func (s *fileSystem) open(f File) (*os.File, error) {
	dir, base := path.Split(f.Name)
	if name := [2]string{f.Folder, dir}; s.nearName != name {
		s.close()
		if top, err := os.OpenRoot(f.Folder); err == nil {
			s.near, _ = top.OpenRoot(dir + ".")
			top.Close()
		}
		s.nearName = name
	}
	if s.near != nil {
		// Go would otherwise spend four system calls on trying this mode and undoing it.
		if opened, err := s.near.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			return opened, nil
		}
	}
	// A symbolic link may leave its own folder and still be inside.
	return os.OpenInRoot(f.Folder, f.Name)
}

func (s *fileSystem) close() {
	if s.near != nil {
		s.near.Close()
		s.near = nil
	}
}

// position keeps go vet from taking wazero's Seek for a misspelt io.Seeker.
type position = int64

// file opens the host's file when it is first read.
type file struct {
	wasi.UnimplementedFile
	File
	system *fileSystem
	// host is open on hostName, which for the joined file is that of the last part read.
	host     *os.File
	hostName [2]string
	offset   int64
}

func (f *file) Stat() (sys.Stat_t, wasi.Errno) {
	return sys.Stat_t{Mode: 0o444, Nlink: 1, Size: f.Size}, 0
}

func (f *file) Read(p []byte) (int, wasi.Errno) {
	n, errno := f.Pread(p, f.offset)
	f.offset += int64(n)
	return n, errno
}

func (f *file) Pread(p []byte, offset int64) (int, wasi.Errno) {
	if offset < 0 {
		return 0, wasi.EINVAL
	}
	if offset >= f.Size {
		return 0, 0
	}
	p = p[:min(int64(len(p)), f.Size-offset)]
	if !f.Joined {
		f.fill(p, f.File, offset)
		return len(p), 0
	}
	first, _ := slices.BinarySearch(f.system.ends, offset+1)
	for i, rest := first, p; len(rest) > 0; i++ {
		part, left := f.system.parts[i], f.system.ends[i]-offset
		n := min(int64(len(rest)), left)
		f.fill(rest[:n], part, part.Size-left)
		rest, offset = rest[n:], offset+n
	}
	return len(p), 0
}

// fill reads all of p from a file of the host, or ends the run.
func (f *file) fill(p []byte, from File, offset int64) {
	if len(p) == 0 {
		return
	}
	var err error
	if name := [2]string{from.Folder, from.Name}; f.host == nil || f.hostName != name {
		_ = f.Close()
		f.hostName = name
		f.host, err = f.system.open(from)
	}
	if err == nil {
		_, err = f.host.ReadAt(p, from.Offset+offset)
	}
	if errors.Is(err, io.EOF) {
		forbid("could not read %s: it shrank during the check", from.Name)
	}
	if err != nil {
		forbid("could not read %s: %v", from.Name, err)
	}
}

func (f *file) Seek(offset position, whence int) (position, wasi.Errno) {
	switch whence {
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += f.Size
	}
	if offset < 0 {
		return 0, wasi.EINVAL
	}
	f.offset = offset
	return offset, 0
}

func (f *file) Write([]byte) (int, wasi.Errno) {
	forbid("tried to write to %.200q, and plugins may only read", f.At)
	return 0, wasi.EBADF
}

func (f *file) Pwrite(p []byte, _ int64) (int, wasi.Errno) { return f.Write(p) }

func (f *file) Close() wasi.Errno {
	if f.host != nil {
		f.host.Close()
		f.host = nil
	}
	return 0
}

// folder lists the run of files that start with its prefix.
type folder struct {
	wasi.DirFile
	prefix string
	files  []File
	listed int
}

func (*folder) Dev() (uint64, wasi.Errno)       { return 0, 0 }
func (*folder) Ino() (sys.Inode, wasi.Errno)    { return 0, 0 }
func (*folder) Sync() wasi.Errno                { return 0 }
func (*folder) Datasync() wasi.Errno            { return 0 }
func (*folder) Utimens(int64, int64) wasi.Errno { return wasi.EROFS }
func (*folder) Close() wasi.Errno               { return 0 }

func (*folder) Stat() (sys.Stat_t, wasi.Errno) {
	return sys.Stat_t{Mode: fs.ModeDir | 0o555, Nlink: 1}, 0
}

func (f *folder) Seek(position, int) (position, wasi.Errno) {
	f.listed = 0
	return 0, 0
}

func (f *folder) Readdir(n int) ([]wasi.Dirent, wasi.Errno) {
	var entries []wasi.Dirent
	for ; f.listed < len(f.files); f.listed++ {
		rest, inside := strings.CutPrefix(f.files[f.listed].At, f.prefix)
		name, _, deeper := strings.Cut(rest, "/")
		if len(entries) > 0 && inside && entries[len(entries)-1].Name == name {
			continue
		}
		if !inside || n > 0 && len(entries) == n {
			break
		}
		// Go skips an entry whose inode number is 0.
		entry := wasi.Dirent{Name: name, Ino: sys.Inode(f.listed + 1)}
		if deeper {
			entry.Type = fs.ModeDir
		}
		entries = append(entries, entry)
	}
	return entries, 0
}
