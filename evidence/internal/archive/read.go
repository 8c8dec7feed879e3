package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const (
	// MaxBytes bounds an archive, packed and unpacked.
	MaxBytes = 1 << 30
	// MaxMembers bounds how many files it holds.
	MaxMembers = 1000
	// maxPadding is more than any tar puts after the last member.
	maxPadding = 1 << 20
)

// Fault is something wrong with an archive or one of its members.
type Fault struct {
	// Member is empty when the archive as a whole is at fault.
	Member  string `json:"member,omitempty"`
	Message string `json:"message"`
}

func (f Fault) Error() string {
	if f.Member == "" {
		return f.Message
	}
	return f.Member + ": " + f.Message
}

// Faultf words a [Fault].
func Faultf(member, format string, args ...any) Fault {
	return Fault{member, fmt.Sprintf(format, args...)}
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)

// Read gives each member to visit, which need not read it all, and returns their digests.
// It writes nothing, and accepts what any tar makes of the same files. Unless it
// comes from visit, the error is a [Fault].
func Read(r io.Reader, visit func(name string, size int64, content io.Reader) error) (Sums, error) {
	unpacked, err := gzip.NewReader(bufio.NewReaderSize(&limited{r, MaxBytes}, 64<<10))
	if err != nil {
		return nil, Faultf("", "it is not a bundle, which is a .tar.gz file (%v)", err)
	}
	stream := &limited{unpacked, MaxBytes}
	members, sums := tar.NewReader(stream), Sums{}
	for count := 0; ; count++ {
		header, err := members.Next()
		switch {
		case errors.Is(err, io.EOF):
			return sums, checkEnd(stream)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return sums, damaged("", err)
		case count > MaxMembers:
			return sums, Faultf("", "it has more than the limit of %d members", MaxMembers)
		case header.Typeflag == tar.TypeDir && strings.TrimSuffix(header.Name, "/") == ".":
			continue
		}
		name := strings.TrimPrefix(header.Name, "./")
		if problem := refuse(name, header, sums, stream.left); problem != "" {
			return sums, Fault{name, problem}
		}
		sum := sha256.New()
		content := io.TeeReader(members, sum)
		if err := visit(name, header.Size, content); err != nil {
			return sums, err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return sums, damaged(name, err)
		}
		sums[name] = fmt.Sprintf("%x", sum.Sum(nil))
	}
}

func refuse(name string, header *tar.Header, seen Sums, room int64) string {
	switch {
	case seen[name] != "":
		return "it is in the archive twice"
	case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
		return "it is a link, and a bundle holds only plain files"
	case !validName(name):
		return "it was added: a bundle's members have plain names, with no path"
	case header.Typeflag != tar.TypeReg:
		return "it is not a plain file"
	case header.Size > room:
		return fmt.Sprintf("it takes the archive past the limit of %d MiB", MaxBytes>>20)
	}
	return ""
}

func validName(name string) bool {
	return name != "" && len(name) <= 100 && strings.Trim(name, ".") != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`/\:`, r)
	})
}

// checkEnd refuses a second archive after the first, which "tar -i" would unpack over it.
func checkEnd(rest io.Reader) error {
	padding, err := io.ReadAll(io.LimitReader(rest, maxPadding+1))
	if err != nil {
		return damaged("", err)
	}
	if len(padding) > maxPadding || len(bytes.Trim(padding, "\x00")) > 0 {
		return Faultf("", "something was added after the archive's end")
	}
	return nil
}

func damaged(member string, err error) Fault {
	if errors.Is(err, errTooLarge) {
		return Fault{Message: errTooLarge.Error()}
	}
	return Faultf(member, "the archive is damaged or cut short (%v)", err)
}

// limited fails where [io.LimitReader] would pretend that the input has ended.
type limited struct {
	io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	if l.left < 0 {
		return 0, errTooLarge
	}
	n, err := l.Reader.Read(p)
	l.left -= int64(n)
	return n, err
}
