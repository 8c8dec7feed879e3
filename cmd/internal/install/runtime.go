package install

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/install/edit"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cue"
)

// runtimesNamed returns each once, sorted by name.
func runtimesNamed(typed []string) ([]runtimes.Runtime, error) {
	var names []string
	for _, given := range typed {
		name := strings.ToLower(strings.TrimSpace(given))
		if !slices.Contains(runtimes.Names(), name) {
			return nil, fmt.Errorf("there is no runtime %q: %s", given, cue.Suggest(given, runtimes.Names()))
		}
		names = append(names, name)
	}
	return slices.DeleteFunc(runtimes.All(), func(r runtimes.Runtime) bool { return !slices.Contains(names, r.Name) }), nil
}

func namesOf(chosen []runtimes.Runtime) (names []string) {
	for _, r := range chosen {
		names = append(names, r.Name)
	}
	return names
}

// forSetup is the project as a runtime's setup sees it.
func (p *project) forSetup() runtimes.Project {
	return runtimes.Project{
		Root: p.Repo.Root, Home: home(), Hook: p.launched(runtimes.HookProgram),
		Confinement: p.confinement(), Facts: &p.Facts, Files: projectFiles{p},
	}
}

// render gives the parts that one of a setup's functions wants in a site. The function may be nil.
func (p *project) render(s *site, wants func(runtimes.Project) []runtimes.Part) (parts []part) {
	if wants == nil {
		return nil
	}
	for _, wanted := range wants(p.forSetup()) {
		if s == p.clone {
			wanted.Path = s.relative(p.siteOf(wanted.Path).absolute(wanted.Path))
		}
		parts = append(parts, partOf(wanted))
	}
	return parts
}

func partOf(wanted runtimes.Part) part {
	switch wanted.Kind {
	case runtimes.Setting:
		return set(wanted.Path, wanted.Value, wanted.Keys...)
	case runtimes.Item:
		return listed(wanted.Path, wanted.Value, wanted.Keys...)
	}
	return part{kind: kind(wanted.Kind), path: wanted.Path, text: wanted.Text, start: wanted.Start, executable: wanted.Executable}
}

func (p *project) siteOf(path string) *site {
	if filepath.IsAbs(path) {
		return p.user
	}
	return p.shared
}

// projectFiles is the [runtimes.Files] of a project.
type projectFiles struct{ p *project }

// open reads a file as it is on disk or, while a plan is being made, as it will be. A missing file is empty.
func (f projectFiles) open(path string) (*edit.File, error) {
	s := f.p.siteOf(path)
	data, _, err := s.read(path)
	if err != nil {
		return nil, err
	}
	resolved, _ := s.resolve(path)
	for _, c := range f.p.plan.Changes {
		if c.absolute == s.absolute(resolved) {
			data = c.after
		}
	}
	return edit.Open(s.show(path), data)
}

func (f projectFiles) Has(path string) bool { return exists(f.p.siteOf(path).absolute(path)) }

func (f projectFiles) Tracks(path string) bool { return f.p.tracks(path) }

func (f projectFiles) Read(path string) []byte {
	data, _, _ := f.p.siteOf(path).read(path)
	return data
}

func (f projectFiles) Setting(path string, keys ...string) any {
	settings, err := f.open(path)
	if err != nil {
		return nil
	}
	value, _ := settings.Get(keys...)
	return value
}

func (f projectFiles) Holds(wanted runtimes.Part) (bool, error) {
	if wanted.Kind == runtimes.WholeFile {
		return digestText(f.Read(wanted.Path)) == partOf(wanted).digest(), nil
	}
	opened, err := f.open(wanted.Path)
	if err != nil {
		return false, err
	}
	if wanted.Kind == runtimes.Section {
		body, _, err := opened.Section()
		return strings.Contains(body, wanted.Text), err
	}
	return opened.Has(partOf(wanted).entry)
}

func (f projectFiles) StrictJSON(path string) bool {
	settings, err := f.open(path)
	return err != nil || settings.StrictJSON() // a file that cannot be opened has a fault of its own
}

func (f projectFiles) Linked(path string) bool {
	resolved, _ := f.p.siteOf(path).resolve(path)
	return resolved != path
}

func (f projectFiles) Show(path string) string { return f.p.siteOf(path).show(path) }

func (f projectFiles) Text(template string) string { return f.p.text(template) }

func (projectFiles) Digest(value any) string {
	var sorted any
	_ = json.Unmarshal(encode(value, ""), &sorted) // it came from encode
	return digestValue(sorted)
}
