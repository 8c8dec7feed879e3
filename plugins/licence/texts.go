package licence

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/identify"
	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// maxText is the size of the largest licence file that is read.
const maxText = 1 << 20

// These doubts say that a text was never seen, which is worse than not knowing it.
const (
	unreadableDoubt = "it could not be read"
	pointerDoubt    = "it is a Git LFS pointer, and its content is not in this clone (run git lfs pull)"
)

func isPointer(text []byte) bool {
	return bytes.HasPrefix(text, []byte("version https://git-lfs.github.com/spec/"))
}

// IsText reports whether a file's name is one that licence texts are given.
func IsText(name string) bool {
	_, ok := qualifier(name)
	return ok
}

// qualifier returns what a licence file's name adds to the usual word: "mit" for LICENSE-MIT.txt.
func qualifier(name string) (string, bool) {
	name = strings.ToLower(name)
	switch extension := path.Ext(name); extension {
	case ".md", ".txt", ".rst", ".markdown", ".text", ".adoc", ".html":
		name = strings.TrimSuffix(name, extension)
	case ".go", ".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".rs", ".rb", ".java", ".kt", ".c", ".h", ".cc", ".cpp", ".cs", ".php",
		".sh", ".json", ".yml", ".yaml", ".toml", ".xml", ".cue", ".rego", ".csv", ".png", ".svg", ".pdf", ".rtf", ".tpl", ".tmpl", ".spdx":
		return "", false
	}
	if name == "unlicense" || name == "unlicence" || name == "ofl" {
		return name, true
	}
	for _, word := range []string{"license", "licence", "copying"} {
		before, after, found := strings.Cut(name, word)
		joined := strings.TrimRight(before, "-_.") == before && before != "" || after != "" && after[0]-'a' < 26
		if found && !joined && !strings.HasPrefix(name, ".") {
			return strings.Trim(before+after, "-_."), true
		}
	}
	return "", false
}

// verdict is what a folder's licence files say together.
type verdict struct {
	licence spdx.Expression
	// file is the one that says most, or that is in doubt.
	file  string
	line  int
	doubt string
}

// library identifies each distinct text once: most dependencies share a handful.
type library struct {
	files fs.FS
	known map[string]identify.Result
}

func (l library) identify(f sdk.File) identify.Result {
	if f.Size > maxText {
		return identify.Result{Doubt: fmt.Sprintf("it is larger than %d MiB", maxText>>20)}
	}
	text, err := f.ReadText(l.files)
	if err != nil {
		return identify.Result{Doubt: unreadableDoubt}
	}
	if isPointer(text) {
		return identify.Result{Doubt: pointerDoubt}
	}
	result, ok := l.known[string(text)]
	if !ok {
		result = identify.Text(string(text))
		// A file may consist of a tag alone.
		if _, tag, found := strings.Cut(string(text), "SPDX-License-Identifier:"); found && result.IDs == nil && result.Doubt == "" {
			tag, _, _ = strings.Cut(tag, "\n")
			if e, ok := spdx.Parse(tag); ok && e.Known() {
				result.IDs = []string{e.Text}
			}
		}
		l.known[string(text)] = result
	}
	return result
}

// judge reads the licence files of one folder. A plain LICENSE speaks for the
// folder, with any rider or file named after its own licence, such as COPYING.LESSER.
// Others, such as LICENSE-docs and LICENSE-THIRD-PARTY, count only when alone.
func (l library) judge(files []sdk.File) verdict {
	var plain, named, others []reading
	for _, f := range files {
		suffix, _ := qualifier(path.Base(f.Path))
		if len(files) > 1 && strings.Contains(suffix, "party") {
			continue // long, and about other people's code
		}
		r := reading{f.Path, l.identify(f)}
		switch {
		case suffix == "": // or any name, in a folder of licences
			plain = append(plain, r)
		case namesLicence(suffix, r), strings.Contains(suffix, "clause"), strings.Contains(suffix, "addendum"):
			named = append(named, r)
		default:
			others = append(others, r)
		}
	}
	if all := slices.Concat(plain, named); slices.ContainsFunc(all, reading.saysSomething) {
		// LICENSE-MIT beside LICENSE-APACHE is how a choice is offered.
		return combine(all, !slices.ContainsFunc(plain, reading.saysSomething))
	}
	return combine(slices.Concat(plain, others), false)
}

type reading struct {
	file string
	identify.Result
}

func (r reading) saysSomething() bool { return r.IDs != nil || r.Doubt != "" }

func namesLicence(suffix string, r reading) bool {
	if r.Doubt != "" {
		return len(suffix) >= 3 && spdx.HasPrefix(suffix)
	}
	letters := strings.TrimRight(suffix, "0123456789.-_v")
	return suffix == "lesser" || suffix == "lib" || letters != "" && slices.ContainsFunc(r.IDs, func(id string) bool {
		return strings.HasPrefix(strings.ToLower(id), letters)
	})
}

func combine(readings []reading, choice bool) verdict {
	var v verdict
	var ids []string
	for _, r := range readings {
		if r.Doubt != "" {
			return verdict{file: r.file, line: r.Line, doubt: r.Doubt}
		}
		if v.file == "" || ids == nil && r.IDs != nil {
			v.file = r.file
		}
		// Several licences in one file apply together, unless it says otherwise.
		choice = choice && len(r.IDs) <= 1
		ids = append(ids, r.IDs...)
	}
	choice = choice || slices.ContainsFunc(readings, func(r reading) bool { return r.Choice })
	slices.Sort(ids)
	for _, id := range identify.Essential(slices.Compact(ids)) {
		if e, _ := spdx.Parse(id); choice {
			v.licence = v.licence.Or(e)
		} else {
			v.licence = v.licence.And(e)
		}
	}
	if ids == nil && v.file != "" {
		v.doubt = "its text is not that of a known licence"
	}
	return v
}
