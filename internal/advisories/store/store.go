// Package store finds OSV records on the disk, indexes them once, and fetches them from a mirror.
package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/filetime"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Indexed is a zip or a folder of records, and the index file that was made of it.
type Indexed struct {
	advisories.Source
	File string
}

// DefaultFolder is where records are fetched to, and read from, unless another place is named.
func DefaultFolder() (string, error) { return paths.UserCache(paths.Advisories) }

// IndexFolder is where indexes are kept between runs.
func IndexFolder() (string, error) { return paths.UserCache(paths.AdvisoryIndexes) }

// Names returns what a gate's config lists under advisories.
func Names(config map[string]any) (names []string) {
	list, _ := config["advisories"].([]any)
	for _, item := range list {
		if name, ok := item.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Place returns where a name of a gate's config is: in the home folder, at an absolute path, or from the gate's folder.
func Place(dir, name string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if rest, ok := strings.CutPrefix(name, "~"+string(filepath.Separator)); ok {
		home, _ := os.UserHomeDir() // Without one, the place is reported as missing.
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Load indexes the places that a gate in dir names, into a folder of indexes. With no
// names it takes what has been fetched, which may be nothing. A named place must hold records.
func Load(ctx context.Context, dir string, names []string, indexes string) ([]Indexed, error) {
	if len(names) == 0 {
		folder, err := DefaultFolder()
		if _, missing := os.Stat(folder); err != nil || missing != nil {
			return nil, nil //nolint:nilerr // Nothing has been fetched, which the policy says.
		}
		return LoadPlace(ctx, folder, "(fetched)", indexes)
	}
	var all []Indexed
	for _, name := range names {
		found, err := LoadPlace(ctx, Place(dir, name), name, indexes)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("the advisories at %s hold no OSV record, which is a .json file with an id and affected packages", name)
		}
		all = append(all, found...)
	}
	return all, nil
}

// LoadPlace indexes a file, or each zip in a folder and its loose records. Errors and evidence call the place by its label.
func LoadPlace(ctx context.Context, place, label, indexes string) ([]Indexed, error) {
	sets, err := survey(ctx, place, label)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there are no advisories at %s: fetch them with: uah advisories fetch MIRROR --into FOLDER", label)
	} else if err != nil {
		return nil, fmt.Errorf("read the advisories at %s: %w", label, err)
	}
	var all []Indexed
	for _, set := range sets {
		indexed, err := set.index(ctx, indexes)
		if err != nil {
			return nil, err
		}
		indexed.Path = set.label
		if receipt := readReceipt(set.place); receipt.SHA256 == indexed.SHA256 {
			indexed.Mirror, indexed.Fetched = receipt.Mirror, receipt.Fetched
		}
		if indexed.Records > 0 {
			all = append(all, indexed)
		}
	}
	return all, nil
}

// recordSet is what one index is made of: a zip, or the loose files of a folder.
type recordSet struct {
	place, label string
	// loose holds the files' paths, and is nil for a zip.
	loose []string
	// state changes whenever one of the files does.
	state string
}

func survey(ctx context.Context, place, label string) ([]recordSet, error) {
	place, err := filepath.EvalSymlinks(place)
	if err != nil {
		return nil, err
	}
	var sets []recordSet
	loose, looseState := recordSet{place: place, label: label}, sha256.New()
	err = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(filepath.Ext(file)); {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case file != place && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || file != place && (extension != ".json" && extension != ".zip" || entry.Name()[0] == '.'):
			return nil
		case extension == ".json":
			state, err := stateOf(file)
			loose.loose = append(loose.loose, file)
			looseState.Write([]byte(state))
			return err
		}
		state, err := stateOf(file)
		sets = append(sets, recordSet{place: file, label: strings.TrimSuffix(label, "/") + filepath.ToSlash(file[len(place):]), state: state})
		return err
	})
	if loose.state = string(looseState.Sum(nil)); loose.loose != nil {
		sets = append(sets, loose)
	}
	return sets, err
}

func stateOf(file string) (string, error) {
	info, err := os.Stat(file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", filepath.Base(file))
	}
	return fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano(), filetime.Changed(info).UnixNano()), nil
}
