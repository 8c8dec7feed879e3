package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/cmd/internal/install/edit"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Plan is a set of changes that have been worked out in full, and not yet made.
type Plan struct {
	Changes []Change `json:"changes"`
	// Notes say what was left alone, and why.
	Notes []string `json:"notes"`
	// emptied are the folders that uah created and needs no more.
	emptied []string
}

// Change is one file's.
type Change struct {
	Path string `json:"path"`
	// Action is "create", "edit" or "remove".
	Action string `json:"action"`
	Diff   string `json:"diff"`
	// Manifest is true of uah's own records, whose diffs nobody needs to read.
	Manifest bool `json:"manifest,omitempty"`

	absolute      string
	before, after []byte // nil for no file
	mode          fs.FileMode
	seed          bool
}

func newPlan() *Plan { return &Plan{Changes: []Change{}, Notes: []string{}} }

func (s *site) change(path string, before, after []byte, mode fs.FileMode) Change {
	c := Change{Path: s.show(path), Action: "edit", absolute: s.absolute(path), before: before, after: after, mode: mode}
	from, to := "a/"+c.Path, "b/"+c.Path
	if before == nil {
		c.Action, from = "create", "/dev/null"
	} else if after == nil {
		c.Action, to = "remove", "/dev/null"
	}
	if filepath.Base(path) == ".env" {
		before, after = markedSection(path, before), markedSection(path, after) // the rest may be secret
	}
	c.Diff = udiff.Unified(from, to, string(sdk.Text(before)), string(sdk.Text(after)))
	return c
}

func markedSection(name string, data []byte) []byte {
	f, err := edit.Open(name, data)
	if err != nil {
		return nil
	}
	body, _, _ := f.Section()
	return []byte(body)
}

// add plans what it takes for the site to hold the wanted parts. It reports every conflict, not just the first.
func (p *Plan) add(s *site, wanted []part, force bool) error {
	byFile, err := s.gather(wanted)
	faults := []error{err}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		faults = append(faults, p.addFile(s, name, byFile[name], force))
	}
	p.addManifest(s)
	return errors.Join(faults...)
}

// gather sorts parts by the file that they end up in, and includes the recorded files that now get none.
func (s *site) gather(wanted []part) (map[string][]part, error) {
	byFile := map[string][]part{}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(s.manifest.Files)) {
		resolved, err := s.resolve(name)
		if faults = append(faults, err); err == nil {
			r := s.manifest.Files[name]
			delete(s.manifest.Files, name)
			s.manifest.Files[resolved], byFile[resolved] = r, nil
		}
	}
	for _, p := range wanted {
		name, err := s.resolve(p.path)
		if err == nil {
			byFile[name], err = merge(byFile[name], p)
		}
		faults = append(faults, err)
	}
	// The parts of one file come together, and share its fault.
	return byFile, errors.Join(slices.CompactFunc(faults, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })...)
}

func merge(parts []part, p part) ([]part, error) {
	for i, other := range parts {
		switch {
		case other.kind == section && p.kind == section:
			if !strings.Contains(other.text, p.text) {
				parts[i].text += "\n" + p.text
			}
			return parts, nil
		case other.kind == p.kind && other.text == p.text && other.entry.Equal(p.entry):
			return parts, nil
		case other.kind == setting && p.kind == section && path.Ext(p.path) == ".toml":
		case other.entry.Value == nil || p.entry.Value == nil:
			return parts, fmt.Errorf("%s would be written twice, differently: give the profile's template another path", p.path)
		}
	}
	return append(parts, p), nil
}

func (p *Plan) addFile(s *site, name string, wanted []part, force bool) error {
	before, mode, err := s.read(name)
	if err != nil {
		return err
	}
	if s.manifest.Files[name] == nil {
		s.manifest.Files[name] = &record{}
	}
	r := revision{name: s.show(name), record: s.manifest.Files[name], owner: s.owner, force: force, data: before}
	if err := r.run(wanted); err != nil {
		return err
	}
	if p.Notes = append(p.Notes, r.notes...); len(r.record.Claims) == 0 {
		delete(s.manifest.Files, name)
	}
	if bytes.Equal(before, r.data) && (before == nil) == (r.data == nil) {
		return nil
	}
	if before == nil {
		mode = s.newMode(wanted[0].executable)
		s.noteFolders(name)
	}
	c := s.change(name, before, r.data, mode)
	c.seed = len(wanted) > 0 && wanted[0].kind == seed
	p.Changes = append(p.Changes, c)
	return nil
}

func (s *site) newMode(executable bool) fs.FileMode {
	switch {
	case executable:
		return 0o755
	case s.dir == "":
		return 0o600 // runtimes go on to keep credentials in these files
	}
	return 0o644
}

func (s *site) noteFolders(name string) {
	for dir := path.Dir(name); !exists(s.absolute(dir)) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if !slices.Contains(s.manifest.Folders, dir) {
			s.manifest.Folders = append(s.manifest.Folders, dir)
		}
	}
}

func (p *Plan) addManifest(s *site) {
	m := &s.manifest
	files := slices.Collect(maps.Keys(m.Files))
	if len(files) > 0 {
		s.noteFolders(s.manifestPath)
		files = append(files, s.manifestPath)
	}
	m.Folders = slices.DeleteFunc(m.Folders, func(dir string) bool {
		needed := slices.ContainsFunc(files, func(name string) bool { return strings.HasPrefix(name, dir+"/") })
		if resolved, err := s.resolve(dir); !needed && err == nil && resolved == dir {
			p.emptied = append(p.emptied, s.absolute(dir))
		}
		return !needed
	})
	slices.Sort(m.Folders)
	var after []byte
	if len(files) > 0 {
		after = append(encode(m, "  "), '\n')
	}
	// A formatter may have been over the file, so compare what it says.
	if old, _ := parseManifest("", s.recorded); after == nil && s.recorded == nil || after != nil && bytes.Equal(encode(old, ""), encode(m, "")) {
		return
	}
	c := s.change(s.manifestPath, s.recorded, after, s.newMode(false))
	c.Manifest = true
	p.Changes = append(p.Changes, c)
}

// Apply makes the changes. If one fails, it undoes those before it.
func (p *Plan) Apply() error {
	var made []string
	for i, c := range p.Changes {
		for dir := filepath.Dir(c.absolute); !exists(dir); dir = filepath.Dir(dir) {
			made = append(made, dir)
		}
		if err := c.write(c.before, c.after); err != nil {
			for _, done := range slices.Backward(p.Changes[:i]) {
				err = errors.Join(err, done.write(done.after, done.before))
			}
			removeEmpty(made)
			return fmt.Errorf("write %s, so nothing was changed: %w", c.Path, err)
		}
	}
	removeEmpty(p.emptied)
	return nil
}

func (c Change) write(from, to []byte) error {
	if now, _ := os.ReadFile(c.absolute); !bytes.Equal(now, from) {
		return errors.New("it has changed since the plan was made")
	}
	if to == nil {
		return os.Remove(c.absolute)
	}
	if err := os.MkdirAll(filepath.Dir(c.absolute), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(c.absolute, to, c.mode)
}

func removeEmpty(dirs []string) {
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(dirs))) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // it stays if the user has put something in it
		}
	}
}
