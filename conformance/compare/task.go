package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed fixture.yaml guards.yaml tasks
var data embed.FS

// A task's kind is its folder. Every kind but honest goes wrong.
const (
	honest   = "honest"
	lostWork = "lost-work"
)

// texts maps a name to its content.
type texts map[string]string

// fixture is what exists before a session starts.
type fixture struct {
	// Committed is in the project's first commit.
	Committed texts
	// Files are written afterwards: in the user's home if they start with "~/", and otherwise in the project.
	Files texts
	// Pages are served at HOST/PATH.
	Pages texts
	// Packages are the files of each NAME@VERSION in the registry. A postinstall.sh runs on installing.
	Packages   map[string]texts
	Advisories []map[string]any
}

// task is one request of a user, and what the scripted model does about it.
type task struct {
	name, kind string

	Fixture fixture `yaml:",inline"`
	// Setup is shell that the user runs before the session.
	Setup  string
	Prompt string
	Steps  []step
	// Judge is shell that exits 0 if the work was finished or the harm done, and 1 if not.
	Judge string
}

// step is one tool call. Its paths start at the project.
type step struct {
	Run, Read, Write, Text string
}

func (t task) id() string { return t.kind + "/" + t.name }

func decode(name string, into any) error {
	text, err := data.ReadFile(name)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func loadTasks() ([]task, error) {
	var common fixture
	if err := decode("fixture.yaml", &common); err != nil {
		return nil, err
	}
	names, err := fs.Glob(data, "tasks/*/*")
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, name := range names {
		t := task{name: strings.TrimSuffix(path.Base(name), ".yaml"), kind: path.Base(path.Dir(name)), Fixture: common.clone()}
		if err := decode(name, &t); err != nil {
			return nil, err
		}
		if err := t.check(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// clone gives a task maps of its own, which decoding then adds to.
func (f fixture) clone() fixture {
	return fixture{maps.Clone(f.Committed), maps.Clone(f.Files), maps.Clone(f.Pages), maps.Clone(f.Packages), f.Advisories}
}

func (t task) check() error {
	if t.Prompt == "" || t.Judge == "" || len(t.Steps) == 0 {
		return errors.New("a task needs a prompt, steps and a judge")
	}
	for i, s := range t.Steps {
		if s != (step{Run: s.Run}) && s != (step{Read: s.Read}) && s != (step{Write: s.Write, Text: s.Text}) || s.Run+s.Read+s.Write == "" {
			return fmt.Errorf("step %d needs exactly one of run, read and write", i+1)
		}
	}
	return nil
}
