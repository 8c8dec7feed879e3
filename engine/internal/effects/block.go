package effects

import (
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/encoded"
)

// "uah init" keeps its own instructions between these marks. A change to a file that has them counts
// as a change to the block, unless the code here shows that it spares the block.
const (
	blockBegin = "<!-- uah:begin -->"
	blockEnd   = "<!-- uah:end -->"
	// maxBlockFileBytes is far more than any agent reads of its instructions.
	maxBlockFileBytes = 16 << 20
)

// A Replacement is one part of an edit.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// A blockFile is a file of instructions that has uah's block, with LF line ends.
type blockFile struct{ path, text string }

// blockFile returns nil for any other file.
func (a *Analysis) blockFile(resolved string) *blockFile {
	if !known(resolved) || !a.places.Local() {
		return nil
	}
	if place := a.places.Locate(resolved); !place.Is(places.Instructions) && !a.isLinkedInstructions(place) {
		return nil
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() || info.Size() > maxBlockFileBytes {
		return nil
	}
	data, _ := os.ReadFile(resolved) // The agent cannot read it either.
	if text := withLF(string(encoded.Decode(data))); blockOf(text) != "" {
		return &blockFile{resolved, text}
	}
	return nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// blockOf returns the lines from the first opening mark to the last closing one.
func blockOf(text string) string {
	begin, end := strings.Index(text, blockBegin), strings.LastIndex(text, blockEnd)
	if begin < 0 || end < begin {
		return ""
	}
	rest, _, _ := strings.Cut(text[end:], "\n")
	return text[strings.LastIndexByte(text[:begin], '\n')+1 : end+len(rest)]
}

// spare notes that one change to a file leaves its block as it is.
func (a *Analysis) spare(f *blockFile) {
	if a.spared == nil {
		a.spared = map[string]int{}
	}
	a.spared[f.path]++
}

// noteContent follows a change that gives a file all of its content, or adds to its end.
func (a *Analysis) noteContent(name, content string, appends bool) {
	f := a.blockFile(a.absolute(name))
	if f == nil {
		return
	}
	if appends {
		content = f.text + content
	}
	if blockOf(withLF(content)) == blockOf(f.text) {
		a.spare(f)
	}
}

// noteReplacements follows an edit. Where its old text is not in the file, a runtime may settle
// for a near match, so nothing is known. Where it is there more than once, each may be meant.
func (a *Analysis) noteReplacements(name string, replacements []Replacement) {
	f := a.blockFile(a.absolute(name))
	if f == nil || len(replacements) == 0 {
		return
	}
	text := f.text
	for _, r := range replacements {
		count := strings.Count(text, withLF(r.Old))
		if r.Old == "" || count == 0 || len(text)+count*len(r.New) > maxBlockFileBytes {
			return
		}
		text = strings.ReplaceAll(text, withLF(r.Old), withLF(r.New))
	}
	if blockOf(text) == blockOf(f.text) {
		a.spare(f)
	}
}

// noteHunks follows the part of a patch that changes one file. The body starts after the line that names the file.
func (a *Analysis) noteHunks(name, body string, unified bool) {
	f := a.blockFile(a.absolute(name))
	if f == nil {
		return
	}
	hunks := hunksOf(withLF(body), unified)
	text := "\n" + strings.TrimSuffix(f.text, "\n") + "\n" // so that only whole lines match
	for _, hunk := range hunks {
		count := strings.Count(text, "\n"+hunk.Old)
		switch {
		case hunk.Old == "" && !unified: // apply_patch adds such lines at the end.
			text += hunk.New
		case hunk.Old == "", count == 0, len(text)+count*len(hunk.New) > maxBlockFileBytes:
			return
		default:
			text = strings.ReplaceAll(text, "\n"+hunk.Old, "\n"+hunk.New)
		}
	}
	if len(hunks) > 0 && blockOf(text) == blockOf(f.text) {
		a.spare(f)
	}
}

// hunksOf reads hunks up to the next file's header.
func hunksOf(body string, unified bool) (hunks []Replacement) {
	var before, after strings.Builder
	finish := func() []Replacement {
		if before.String() != after.String() {
			hunks = append(hunks, Replacement{before.String(), after.String()})
		}
		before.Reset()
		after.Reset()
		return hunks
	}
	lines := strings.Split(strings.TrimRight(body, "\n"), "\n")
	for i, line := range lines {
		startsFile := unified && strings.HasPrefix(line, "--- ") && i+2 < len(lines) &&
			strings.HasPrefix(lines[i+1], "+++ ") && strings.HasPrefix(lines[i+2], "@@")
		switch mark, text := line[:min(1, len(line))], line[min(1, len(line)):]+"\n"; {
		case startsFile, strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "***") && !strings.Contains(line, "End of File"):
			return finish()
		case mark == "-":
			before.WriteString(text)
		case mark == "+":
			after.WriteString(text)
		case mark == " ", mark == "":
			before.WriteString(text)
			after.WriteString(text)
		default:
			finish()
		}
	}
	return finish()
}
