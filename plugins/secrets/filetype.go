package secrets

import (
	"bytes"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"
)

// isBinary judges by a zero byte near the start, as git does.
func isBinary(text []byte) bool {
	return eight.Count(eight.Lend(text[:min(len(text), 8000)]), 0) > 0
}

// narrow takes the zero bytes out of UTF-16 strings, in place. Windows programs
// hold such strings, as does a UTF-8 file that PowerShell has appended to.
func narrow(data []byte) []byte {
	n, wide := 0, false
	for i := 0; i < len(data); i++ {
		// Eight bytes in which no wide string goes on are kept at once.
		for ; i+10 < len(data); i, n = i+8, n+8 {
			next := eight.Lend(data[i : i+10])
			word := eight.Word(next)
			zeros := eight.Zeros(word)
			if zeros&^eight.Zeros(eight.Word(next[1:]))&eight.Zeros(eight.Word(next[2:])) != 0 {
				break
			}
			wide = wide && zeros == 0
			binary.LittleEndian.PutUint64(data[n:], word)
		}
		b := data[i]
		if b == 0 {
			continues := i+2 < len(data) && data[i+1] != 0 && data[i+2] == 0
			// The zero that ends an ordinary string is kept, to part it from a wide one.
			drop := continues && (wide || i < 2 || data[i-2] == 0)
			if wide = continues; drop {
				continue
			}
		}
		data[n] = b
		n++
	}
	return data[:n]
}

// These packings can be opened.
const (
	zipArchive = "zip archive"
	tarArchive = "tar archive"
	gzipFile   = "gzip file"
	bzip2File  = "bzip2 file"
)

// headSize is as much of a file as tells its packing.
const headSize = 512

// packings are formats whose bytes do not show the text inside.
var packings = [...]struct{ magic, name string }{
	{"PK\x03\x04", zipArchive},
	{"\x1f\x8b", gzipFile},
	{"\xfd7zXZ\x00", "xz file"},
	{"\x28\xb5\x2f\xfd", "zstd file"},
	{"7z\xbc\xaf\x27\x1c", "7z archive"},
	{"Rar!\x1a\x07", "RAR archive"},
	{"%PDF-", "PDF document"},
	{"PAR1", "Parquet file"},
	{"\xfe\xed\xfe\xed", "Java key store"},
	{"version https://git-lfs.github.com/spec/", "Git LFS object"},
}

func packing(head []byte) string {
	for _, p := range packings {
		if bytes.HasPrefix(head, []byte(p.magic)) {
			return p.name
		}
	}
	if len(head) >= 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY" {
		return bzip2File
	}
	if len(head) >= 263 && string(head[257:262]) == "ustar" && bytes.IndexByte(head[:257], 0) >= 0 {
		return tarArchive
	}
	// A PKCS #12 file is a DER sequence that starts with its version, 3.
	if len(head) > 8 && string(head[:2]) == "\x30\x82" && string(head[4:8]) == "\x02\x01\x03\x30" {
		return "PKCS #12 key store"
	}
	return ""
}

// isMachineWritten recognises lock files, where a package called "…-token" stands beside its hash.
func isMachineWritten(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{".lock", ".lockfile", ".sum", ".resolved"}, path.Ext(name)) ||
		strings.Contains(name, "-lock.") || strings.Contains(name, ".lock.") || name == "npm-shrinkwrap.json"
}

// group names the folder of tests, examples or documentation that a file is in, or its kind if only its name says so, or is "".
func group(file string) string {
	end := 0
	for folder := range strings.SplitAfterSeq(file, "/") {
		if end += len(folder); strings.HasSuffix(folder, "/") && isIllustrative(folder) {
			return file[:end]
		}
	}
	switch {
	case isIllustrative(path.Ext(file)):
		return "*" + path.Ext(file)
	case isIllustrative(file):
		return "other tests and examples"
	}
	return ""
}

// isIllustrative recognises tests, examples, documentation and translations.
func isIllustrative(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "spec", "specs", "fixture", "fixtures", "mock", "mocks", "example", "examples", "sample", "samples", "demo",
			"doc", "docs", "md", "mdx", "rst", "adoc", "snap", "vectors", "locale", "locales", "po":
			return true
		}
		return strings.HasPrefix(word, "test") || word != "latest" && strings.HasSuffix(strings.TrimSuffix(word, "s"), "test")
	})
}
