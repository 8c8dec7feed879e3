package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/notice"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Who can name a destination.
const (
	fromUser    = "user"
	fromFloor   = "floor"
	fromProfile = "profile"
)

// Destination is a place that is told, and who named it.
type Destination struct {
	notice.Destination
	// From is "user", "floor" or "profile".
	Name, From string
	// dir is where its command runs. Only a command that was agreed to runs in a repository.
	dir string
	// item is set if it needs the user's agreement.
	item *consent.Item
}

// String names it for a person.
func (d Destination) String() string { return fmt.Sprintf("the %s's notify.%s", d.From, d.Name) }

// agreed fails if the destination needs an agreement that it does not have at this moment.
func (d Destination) agreed() error {
	if d.item == nil {
		return nil
	}
	return d.item.Check()
}

// Destinations lists the user's and, if w is not nil, those of its floors and its profile.
// One broken file silences no other, so with an error it returns the rest.
func Destinations(w *engine.Worktree) ([]Destination, error) {
	all, err := usersDestinations()
	if w == nil {
		return all, err
	}
	for _, floor := range w.Own(own.Key{}).Imposed() {
		all = append(all, listed(floor.Notify, fromFloor, paths.System())...)
	}
	profile, broken := w.Profile()
	for _, item := range agreements.Destinations(w, profile) {
		all = append(all, Destination{profile.Notify[item.Name], item.Name, fromProfile, w.Repo.Root, &item})
	}
	return all, errors.Join(err, broken)
}

func listed(named map[string]notice.Destination, from, dir string) (all []Destination) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		all = append(all, Destination{Destination: named[name], Name: name, From: from, dir: dir})
	}
	return all
}

// usersDestinations reads the user's configuration, which is written as a profile is, with "notify" alone.
func usersDestinations() ([]Destination, error) {
	dir, err := paths.UserConfig()
	if err != nil {
		return nil, err
	}
	files := settingsFiles(dir)
	file, err := cue.Find(files, paths.Settings)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), cue.Dir+"/", dir+string(filepath.Separator)))
	} else if file == "" {
		return nil, nil
	}
	file = filepath.ToSlash(filepath.Join(dir, path.Base(file)))
	written, err := cue.LoadFloor(files, file)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(written.Fields, &fields); err != nil {
		return nil, err
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"notify", "version", "extends"}, field) {
			return nil, cue.Profile{Files: []string{file}}.Fault(files, []string{field}, field+" belongs in a repository's profile: your configuration holds only notify")
		}
	}
	settings, err := written.Profile()
	return listed(settings.Notify, fromUser, dir), err
}

// settingsFiles shows the user's configuration folder where [cue.Find] looks, and opens any absolute path.
type settingsFiles string

func (dir settingsFiles) Open(name string) (fs.File, error) {
	if name == cue.Dir {
		name = string(dir)
	} else if !filepath.IsAbs(name) {
		return nil, fs.ErrNotExist
	}
	return os.Open(name)
}

// SettingsFile is where a user who has no configuration yet should write it.
func SettingsFile() string {
	file, _ := paths.UserConfig(paths.Settings + ".cue") // Destinations reports a missing home
	return paths.ShortenHome(file)
}
