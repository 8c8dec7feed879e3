package provenance

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var testKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func testTrust(key string, _ time.Time, message, signature []byte) (string, bool, error) {
	if key == "known" && !ed25519.Verify(testKey.Public().(ed25519.PublicKey), message, signature) {
		return "", false, errors.New("mismatch")
	}
	return "", key == "known", nil
}

func seal(record Record, key string) []byte {
	line, _ := Seal(record, key, func(message []byte) ([]byte, error) { return ed25519.Sign(testKey, message), nil })
	return line
}

type repo struct {
	*testing.T
	root string
}

func newRepo(t *testing.T) repo {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r := repo{t, t.TempDir()}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repo) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", r.root, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repo) commit(message, text string) string {
	if err := os.WriteFile(filepath.Join(r.root, "f"), []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
	r.git("add", "-A")
	r.git("commit", "-qm", message)
	return r.git("rev-parse", "HEAD")
}

// recorded commits the text, and returns a record of all that this adds.
func (r repo) recorded(before, after string) Record {
	id := r.commit("work", after)
	written := []bool{}
	for _, source := range Trace(NewText([]byte(before)), NewText([]byte(after))) {
		written = append(written, source == New)
	}
	file := File{"f", r.git("rev-parse", "HEAD~:f"), r.git("rev-parse", "HEAD:f"), Ranges(written), Blocks("f", NewText([]byte(before)), NewText([]byte(after)), written)}
	return Record{Commit: id, Session: "s", Files: []File{file}}
}

func (r repo) note(commit string, lines ...[]byte) {
	if err := Append(r.Context(), r.root, map[string][][]byte{commit: lines}); err != nil {
		r.Fatal(err)
	}
}

func (r repo) read(revisions ...string) History {
	history, err := Read(r.Context(), r.root, testTrust, revisions...)
	if err != nil {
		r.Fatal(err)
	}
	return history
}

func numbered(word string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%s_%d = compute(%d)\n", word, i, i)
	}
	return text
}

func TestASquashOntoAChangedFileIsCreditedAlone(t *testing.T) {
	base := numbered("base", 9)
	for name, c := range map[string]struct {
		work string
		want []Range
	}{
		"added":    {base + numbered("agent", 7), []Range{{12, 18}}},
		"one line": {strings.Replace(base, "base_6", "agent", 1), []Range{{9, 9}}},
		"removed":  {strings.Replace(base, "base_6 = compute(6)\n", "", 1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			r.commit("start", base)
			r.git("checkout", "-qb", "work")
			record := r.recorded(base, c.work)
			r.note(record.Commit, seal(record, "known"))
			r.git("checkout", "-q", "main")
			r.commit("meanwhile", numbered("top", 2)+base)
			r.commit("squash", numbered("top", 2)+c.work)
			r.commit("a person copies it", numbered("top", 2)+c.work+c.work)
			r.git("branch", "-qD", "work")
			r.git("reflog", "expire", "--expire=now", "--all")
			r.git("gc", "-q", "--prune=now")
			for _, commit := range r.read("HEAD").Commits {
				if squash := commit.Subject == "squash"; squash != (commit.Origin == Agent) {
					t.Fatalf("%s is %s", commit.Subject, commit.Origin)
				} else if squash && !reflect.DeepEqual(commit.Records[0].Record.Files[0].Lines, c.want) {
					t.Errorf("lines: %v", commit.Records[0].Record.Files)
				}
			}
			if later := r.read("HEAD~..HEAD").Commits[0]; later.Origin != Unknown {
				t.Errorf("read alone, the copy is %s", later.Origin)
			}
		})
	}
}

func TestBadRecordsAreNamedAndCountForNothing(t *testing.T) {
	r := newRepo(t)
	r.commit("start", "a\n")
	if !r.read("HEAD").NoNotes {
		t.Error("there are no notes yet")
	}
	genuine := r.recorded("a\n", "a\nb\n")
	r.note(genuine.Commit, seal(genuine, "known"))
	for i, c := range []struct {
		want Status
		line func(Record) []byte
	}{
		{Altered, func(own Record) []byte { return bytes.Replace(seal(own, "known"), []byte(`"s"`), []byte(`"t"`), 1) }},
		{Untrusted, func(own Record) []byte { return seal(own, "stranger") }},
		{Forged, func(Record) []byte { return seal(genuine, "known") }},
		{Forged, func(Record) []byte { return []byte("an agent wrote this") }},
		{Newer, func(Record) []byte { return []byte(`{"version":2}`) }},
	} {
		own := r.recorded("", numbered(fmt.Sprint("other", i), 3))
		r.note(own.Commit, c.line(own))
		got := r.read("HEAD").Commits[0]
		if got.Origin != Unknown || len(got.Records) != 1 || got.Records[0].Status != c.want || got.Records[0].Record != nil {
			t.Errorf("want %s, got %+v", c.want, got)
		}
	}
	if got := r.read(genuine.Commit).Commits[0]; got.Origin != Agent {
		t.Errorf("the genuine one is %+v", got)
	}
}

func TestAShallowCloneSaysSo(t *testing.T) {
	r := newRepo(t)
	r.commit("start", "a\n")
	r.commit("one", "b\n")
	r.commit("two\n\nCo-authored-by: Claude <noreply@anthropic.com>", "c\n")
	clone := repo{t, t.TempDir()}
	r.git("clone", "-q", "--depth=2", "file://"+filepath.ToSlash(r.root), clone.root)
	if whole, part := clone.read("HEAD"), clone.read("HEAD~..HEAD"); !whole.Shallow || part.Shallow || part.Commits[0].Origin != Declared {
		t.Errorf("%+v\n%+v", whole, part)
	}
}

func TestWhatDeclaresAnAgent(t *testing.T) {
	for trailer, want := range map[string]bool{
		"Co-Authored-By: Claude Opus 4 <noreply@anthropic.com>":    true,
		"Co-authored-by: Copilot <1+Copilot@users.noreply.github>": true,
		"Assisted-by: some model":                                  true,
		"Assisted-by: none":                                        false,
		"Co-authored-by: Claude Martin <claude@example.com>":       false,
		"Reviewed-by: Copilot":                                     false,
	} {
		if declares(trailer) != want {
			t.Errorf("%s: want %v", trailer, want)
		}
	}
}

func TestTraceSeesThroughFormatting(t *testing.T) {
	for _, c := range []struct {
		older, text string
		want        []int
	}{
		{"a\nx = 'q';\n", "a\r\n\tx=\"q\"\r\n", []int{0, 1}},
		{"a\nf(b, c)\nz\n", "a\nf(\n b,\n c,\n)\nnew\nz\n", []int{0, 1, 1, 1, 1, New, 2}},
		{"f(\nb,\nc)\nz\n", "f(b, c)\nz\n", []int{0, 3}},
		{"x = a + b\n", "x = a - b\n", []int{New}},
		{"x = a\n", "x = a + b\n", []int{New}},
	} {
		if got := Trace(NewText([]byte(c.older)), NewText([]byte(c.text))); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q to %q: %v", c.older, c.text, got)
		}
	}
}

func TestTraceKeepsLinesAmongManyEdits(t *testing.T) {
	var older, text Text
	for i := range 3000 {
		older, text = append(older, fmt.Sprint("kept", i), fmt.Sprint("old", i)), append(text, fmt.Sprint("kept", i), fmt.Sprint("new", i))
	}
	for i, source := range Trace(older, text) {
		if want := []int{i, New}[i%2]; source != want {
			t.Fatalf("line %d comes from %d", i, source)
		}
	}
}

func FuzzRecord(f *testing.F) {
	record := Record{Commit: "c", Files: []File{{Path: "f", Lines: []Range{{1, 2}}, Blocks: []Block{{"d", 3, Range{1, 2}}}}}}
	f.Add(seal(record, "known"))
	f.Add([]byte(`{"version":1,"record":{"commit":"c","files":[{"path":"f","lines":[[0,-1]]}]},"key":"known","signature":"AA=="}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		s := parse(line)
		if found := s.check(testTrust, s.record.Files); found.Status == Verified && !reflect.DeepEqual(s.record, record) {
			t.Fatalf("a record that nobody signed is verified: %s", line)
		}
		// Whatever parses must be safe to match.
		m, c := newMatcher(nil), &candidate{sealed: s}
		m.index(c)
		text := NewText([]byte(numbered("line", 20)))
		for _, file := range s.record.Files {
			index, lines := m.paths[file.Path], newFilled(file.Path, text)
			for _, block := range file.Blocks {
				index.byDigest[lines.digest(0, block.Size)] = []claim{{c, &file, block}}
			}
			onlyAdded(index.markBlocks(filled{}, lines), Trace(nil, text))
			onlyAdded(map[*candidate][]Range{c: file.Lines}, Trace(nil, text))
		}
	})
}
