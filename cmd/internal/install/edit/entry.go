package edit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Entry is one setting in a JSON, JSONC, TOML or YAML file.
type Entry struct {
	Path  []string        `json:"path"`
	Value json.RawMessage `json:"value"`
	// Item puts Value in the list at Path, beside whatever else it holds.
	Item bool `json:"item,omitempty"`
}

// Is reports whether a value that [File.Get] returned equals the entry's.
func (e Entry) Is(value any) bool { return reflect.DeepEqual(e.decoded(), value) }

// Equal reports whether two entries say the same, however their values are spaced.
func (e Entry) Equal(other Entry) bool {
	return e.Item == other.Item && slices.Equal(e.Path, other.Path) && e.Is(other.decoded())
}

func (e Entry) decoded() (value any) {
	_ = json.Unmarshal(e.Value, &value) // a RawMessage that was marshalled or unmarshalled is valid
	return value
}

// syntax splices one format's text. It need not be right for every way of
// writing a file, because [File.accept] throws out a splice that changes anything else.
type syntax interface {
	parse(text string) (any, error)
	// add proposes texts that hold the entry. The first known keys of its path are there already.
	add(text, eol string, e Entry, known int) []string
	// remove proposes texts without the key at path or, if index is not -1, without that item of it.
	remove(text string, path []string, index int) []string
}

func (f *File) syntax() syntax {
	switch f.extension() {
	case ".toml":
		return tomlSyntax{}
	case ".yaml", ".yml":
		return yamlSyntax{}
	}
	return jsonSyntax{}
}

// data returns the file's contents as encoding/json would. It is nil if the file is blank.
func (f *File) data() (any, error) {
	data, err := f.syntax().parse(f.text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", f.name, err)
	}
	return plain(data), nil
}

// Get returns the value at path as encoding/json would, or nil.
func (f *File) Get(path ...string) (any, error) {
	data, err := f.data()
	if value, known := descend(data, path); known == len(path) {
		return value, err
	}
	return nil, err
}

// Has reports whether the file holds the entry.
func (f *File) Has(e Entry) (bool, error) {
	value, err := f.Get(e.Path...)
	if list, ok := value.([]any); ok && e.Item {
		return slices.ContainsFunc(list, e.Is), nil
	}
	return !e.Item && e.Is(value), err
}

// Add adds the entry. It returns the paths of the containers that it had to make, for [File.Remove].
func (f *File) Add(e Entry) (made [][]string, err error) {
	data, err := f.data()
	if err != nil {
		return nil, err
	}
	found, known := descend(data, e.Path)
	_, isMap := found.(map[string]any)
	_, isList := found.([]any)
	switch whole := known == len(e.Path); {
	case whole && !e.Item:
		return nil, fmt.Errorf("%s already sets %s", f.name, dotted(e.Path))
	case found != nil && whole && !isList:
		return nil, fmt.Errorf("%s: %s must be a list, so that uah can add to it", f.name, dotted(e.Path))
	case found != nil && !whole && !isMap:
		return nil, fmt.Errorf("%s: %s must hold keys, so that uah can add one", f.name, dotted(e.Path[:known]))
	case data == nil:
		made = append(made, []string{})
	}
	for n := known + 1; n < len(e.Path) || e.Item && n == len(e.Path); n++ {
		made = append(made, e.Path[:n])
	}
	lines := strings.Count(f.text, "\n")
	want := with(data, e.Path, func(old any) any {
		if list, _ := old.([]any); e.Item {
			return append(list, e.decoded())
		}
		return e.decoded()
	})
	if !f.accept(f.syntax().add(f.text, f.eol, e, known), want) {
		return nil, fmt.Errorf("%s is written in a way that uah cannot add to safely: under %s, add %s yourself", f.name, dotted(e.Path), e.Value)
	}
	if f.syntax() == (tomlSyntax{}) && known == len(e.Path)-1 && strings.Count(f.text, "\n") > lines+1 {
		made = append(made, e.Path[:known]) // the table was there only by implication, and now has a header
	}
	return made, nil
}

// Replace swaps one entry for another at the same path. In JSON it keeps its place, by which Codex knows a hook.
func (f *File) Replace(old, e Entry) error {
	value, err := f.Get(old.Path...)
	if err != nil {
		return err
	}
	list, _ := value.([]any)
	if i := slices.IndexFunc(list, old.Is); i >= 0 && f.syntax() == (jsonSyntax{}) {
		f.text = replaceJSON(f.text, f.eol, e, i)
		return nil
	}
	if err := f.Remove(old, nil); err != nil {
		return err
	}
	_, err = f.Add(e)
	return err
}

// Remove takes the entry out, and then those of the containers in made that it leaves empty.
func (f *File) Remove(e Entry, made [][]string) error {
	data, err := f.data()
	if has, _ := f.Has(e); !has {
		return err
	}
	index := -1
	want := with(data, e.Path, func(old any) any {
		if list, _ := old.([]any); e.Item {
			index = slices.IndexFunc(list, e.Is)
			return slices.Delete(list, index, index+1)
		}
		return nil
	})
	if !f.accept(f.syntax().remove(f.text, e.Path, index), want) {
		return fmt.Errorf("%s is written in a way that uah cannot edit safely: under %s, remove %s yourself", f.name, dotted(e.Path), e.Value)
	}
	for n := len(e.Path); n >= 0; n-- {
		path := e.Path[:n]
		data, _ := f.data()
		if _, known := descend(data, path); known == n && slices.ContainsFunc(made, func(p []string) bool { return slices.Equal(p, path) }) {
			f.accept(f.syntax().remove(f.text, path, -1), want)
		}
	}
	return nil
}

// accept takes the first proposal that means what is wanted.
func (f *File) accept(proposals []string, want any) bool {
	for _, text := range proposals {
		if got, err := f.syntax().parse(text); err == nil && reflect.DeepEqual(essence(plain(got)), essence(want)) {
			f.text = text
			return true
		}
	}
	return false
}

func dotted(path []string) string {
	if len(path) == 0 {
		return "the top level"
	}
	return strings.Join(path, ".")
}
