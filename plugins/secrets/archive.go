package secrets

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// An archive may unpack to baseRoom and roomPerByte times its own size, and never to more than maxRoom.
// A check's time depends on the size of its files, so the work must too.
const (
	baseRoom    = 1 << 20
	roomPerByte = 20
	maxRoom     = 64 << 20
	// memberCost is charged for each member, so that empty ones cannot be without number.
	memberCost = 256
	// maxLayers counts a .tar.gz as two.
	maxLayers = 5
)

var errNoRoom = errors.New("it unpacks to more than the limit")

// archive is the scan of one file's members, at any depth.
type archive struct {
	*scanner
	path string
	// room is how many more bytes may be unpacked.
	room    int64
	secrets []secret
	// gap describes the first part that was not scanned, and gaps counts them all.
	gap  string
	gaps int
}

func canUnpack(packing string) bool {
	return packing == zipArchive || packing == tarArchive || packing == gzipFile || packing == bzip2File
}

// unpack scans the members of an archive. It also returns what was left unscanned and why, or "".
func (s *scanner) unpack(name, packing string, content io.Reader, size int64) (secrets []secret, gap string) {
	a := archive{scanner: s, path: name, room: min(baseRoom+roomPerByte*size, maxRoom)}
	if at, ok := content.(io.ReaderAt); ok && packing == zipArchive {
		a.note("", a.zip("", at, size, 1))
	} else {
		a.member("", content, 0)
	}
	if a.gaps > 1 {
		a.gap += fmt.Sprintf(" (and %d more)", a.gaps-1)
	}
	return a.secrets, a.gap
}

func (a *archive) note(member string, err error) {
	if err == nil || a.gaps > 0 && errors.Is(err, errNoRoom) && strings.HasSuffix(a.gap, errNoRoom.Error()) {
		return
	}
	if a.gaps++; a.gaps > 1 {
		return
	}
	if a.gap = err.Error(); member != "" && !errors.Is(err, errNoRoom) {
		a.gap = member + ": " + a.gap
	}
}

// member scans one stream, which lies under some layers of packing.
func (a *archive) member(name string, content io.Reader, layers int) {
	stream := bufio.NewReaderSize(content, 16<<10)
	head, err := stream.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) && len(head) == 0 {
		a.note(name, err)
		return
	}
	// Peek has taken the stream's error, so what comes after the head must give it again.
	var all io.Reader = stream
	if err != nil {
		all = io.MultiReader(bytes.NewReader(head), failing{err})
	}
	switch kind := packing(head); {
	case canUnpack(kind) && layers == maxLayers:
		a.note(name, fmt.Errorf("it lies under more than %d layers of packing", maxLayers))
	case canUnpack(kind):
		a.note(name, a.open(name, kind, all, layers+1))
	default:
		a.note(name, a.leaf(name, all))
	}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func (a *archive) open(name, kind string, content io.Reader, layers int) error {
	switch kind {
	case gzipFile:
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return damaged(err)
		}
		a.member(name, metered{unpacked, a}, layers)
	case bzip2File:
		a.member(name, metered{bzip2.NewReader(content), a}, layers)
	case zipArchive:
		data, err := io.ReadAll(io.LimitReader(content, maxRoom))
		if err != nil {
			return err
		}
		return a.zip(name, bytes.NewReader(data), int64(len(data)), layers)
	case tarArchive:
		return a.tar(name, tar.NewReader(content), layers)
	}
	return nil
}

func (a *archive) zip(name string, content io.ReaderAt, size int64, layers int) error {
	members, err := zip.NewReader(content, size)
	if members == nil { // An unsafe name is no danger here, as nothing is written.
		return damaged(err)
	}
	for _, member := range members.File {
		const encrypted = 1
		if a.room -= memberCost; a.room < 0 {
			return errNoRoom
		}
		inner := path.Join(name, member.Name)
		if member.Flags&encrypted != 0 {
			a.note(inner, errors.New("it is encrypted"))
			continue
		}
		unpacked, err := member.Open()
		if err != nil {
			a.note(inner, damaged(err))
			continue
		}
		a.member(inner, metered{unpacked, a}, layers)
		unpacked.Close()
	}
	return nil
}

func (a *archive) tar(name string, members *tar.Reader, layers int) error {
	for a.room >= 0 {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if header == nil {
			return damaged(err)
		}
		// The bytes of a member were charged as they were unpacked, but a sparse one can be far larger than its bytes.
		if header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != "" {
			a.member(path.Join(name, header.Name), metered{members, a}, layers)
		} else if header.Size > 0 {
			a.member(path.Join(name, header.Name), whole{members}, layers)
		}
	}
	return errNoRoom
}

func (a *archive) leaf(name string, content io.Reader) error {
	// A compressed file's one member is named as the file is, without its last extension.
	file := a.path + "/" + name
	if name == "" {
		file = strings.TrimSuffix(a.path, path.Ext(a.path))
	}
	result, err := a.read(content, search{path: a.path, file: file})
	for _, found := range result.secrets {
		found.member, found.packed = name, true
		a.secrets = append(a.secrets, found)
	}
	if err == nil && result.packing != "" {
		return errors.New("this " + result.packing + " cannot be opened")
	}
	return err
}

// whole reads a member that must not end early.
type whole struct{ io.Reader }

func (w whole) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// metered charges the bytes that a decompressor gives to the archive's room.
type metered struct {
	io.Reader
	archive *archive
}

func (m metered) Read(p []byte) (int, error) {
	if m.archive.room < 0 {
		return 0, errNoRoom
	}
	n, err := whole{m.Reader}.Read(p)
	m.archive.room -= int64(n)
	return n, err
}

var errDamaged = errors.New("it is damaged, or packed in an unknown way")

// damaged hides io.ErrUnexpectedEOF, which a reader of blocks takes for an ordinary end.
func damaged(err error) error {
	if errors.Is(err, errNoRoom) {
		return errNoRoom
	}
	return errDamaged
}
