package secrets

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/internal/encoded"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets/internal/detect"
	"github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"
)

// A file of any size is read a block at a time. Each block is searched together
// with the end of the one before, so that no secret is cut in two.
const (
	blockSize = 1 << 20
	// margin is the context that a match keeps on each side: more than the longest private key.
	margin = 20 << 10
)

// secret is all that is kept of a match.
type secret struct {
	kind, encoding, fingerprint string
	line                        int
	allowed                     bool
	// packed is true inside an archive. Then member names the file there, unless it is the only one.
	packed bool
	member string
}

type scanned struct {
	secrets []secret
	bytes   int64
	binary  bool
	// packing names the file's format if that hides its contents.
	packing string
	// gap says what part of an archive was not scanned, and why.
	gap string
}

// scanner reuses its buffers from file to file, which keeps the collector idle.
type scanner struct {
	files         fs.FS
	block, window []byte
}

// scan searches a file. Given the earlier versions of its path, it may leave out the secrets that they had.
func (s *scanner) scan(f sdk.File, earlier *detect.Versions) (scanned, error) {
	file, err := f.Open(s.files)
	if err != nil {
		return scanned{}, cause(err)
	}
	defer file.Close()
	result, err := s.read(file, search{path: f.Path, file: f.Path, earlier: earlier})
	if err != nil || !canUnpack(result.packing) {
		return result, cause(err)
	}
	again, err := f.Open(s.files)
	if err != nil {
		return result, cause(err)
	}
	defer again.Close()
	inside, gap := s.unpack(f.Path, result.packing, again, result.bytes)
	// What is stored without compression has been found twice. The find that names its member is kept.
	located := map[string]bool{}
	for _, found := range inside {
		located[found.fingerprint] = true
	}
	result.secrets = append(slices.DeleteFunc(result.secrets, func(found secret) bool { return located[found.fingerprint] }), inside...)
	result.gap = gap
	return result, nil
}

// read searches a stream. After an error, it still returns the secrets that came before.
func (s *scanner) read(file io.Reader, search search) (scanned, error) {
	if s.block == nil {
		s.block = make([]byte, blockSize)
	}
	var result scanned
	var mark string // goes before each later block, so that all are decoded alike
	var failure error
	search.line = 1
	s.window = s.window[:0]
	for last := false; !last; {
		n, err := io.ReadFull(file, s.block[copy(s.block, mark):])
		if last = err != nil; !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			failure = err
		}
		text := decode(s.block[:len(mark)+n])
		if result.bytes == 0 {
			mark, result.binary, result.packing = encoded.Mark(s.block[:n]), isBinary(text), packing(s.block[:n])
			search.binary = result.binary
		}
		if result.binary {
			text = narrow(text)
		}
		result.bytes += int64(n)
		s.window = search.advance(append(s.window, text...), last)
	}
	result.secrets = search.secrets
	return result, failure
}

// decode is [sdk.Text], with a quicker way to see that a block needs no change.
func decode(block []byte) []byte {
	text := eight.Lend(block)
	if encoded.Mark(block) == "" && !isBinary(block[:min(len(block), 128)]) && eight.Count(text, '\r') == 0 {
		return block
	}
	return sdk.Text(block)
}

// cause drops the sandbox's own name for a file from an error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// search follows one file through its windows.
type search struct {
	// path is the repository's file. file is the same, or the path of a member under it.
	path, file string
	binary     bool
	earlier    *detect.Versions
	// from is where in the window new matches may start, and line is the line there.
	from, line int
	secrets    []secret
}

// advance searches a window, and returns the part that the next one must begin with.
func (s *search) advance(window []byte, last bool) []byte {
	until := len(window)
	if !last {
		until = max(until-margin, s.from)
	}
	// Nothing keeps a piece of text, so the buffer can be lent without a copy.
	text := eight.Lend(window)
	lines := lineCursor{text: text, at: s.from, number: s.line}
	for _, m := range s.find(text, last) {
		if m.Start < s.from || m.Start >= until || !s.counts(m) {
			continue
		}
		lines.seek(m.Start)
		s.secrets = append(s.secrets, secret{
			kind: m.Kind, encoding: m.Encoding, line: lines.number, allowed: lines.allows(m.End),
			fingerprint: fingerprint(s.path, m, text[m.Start:m.End]),
		})
	}
	if last {
		return window
	}
	keep := max(until-margin, 0)
	s.line = lines.number + eight.Count(text[lines.at:until], '\n')
	s.from = until - keep
	return window[:copy(window, window[keep:])]
}

// find reads a file's format only in the first window, which has the file's start.
func (s *search) find(text string, last bool) []detect.Match {
	switch {
	case s.from > 0 || s.binary:
		return detect.Find(text, detect.Likely)
	case s.earlier != nil && last:
		return s.earlier.FindNew(s.file, text, detect.Likely)
	}
	return detect.FindInFile(s.file, text, detect.Likely)
}

// counts asks more of a match in files where secret-like values are routine.
func (s *search) counts(m detect.Match) bool {
	switch {
	case m.Generic && isMachineWritten(s.file):
		return false
	case m.Confidence < detect.Certain:
		return !s.binary && !isIllustrative(s.file)
	}
	return true
}
