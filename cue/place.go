package cue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
)

// place is the way to one value: field names as strings, list positions as ints.
type place []any

// placeOf reads a path as CUE's errors give it, without the definition it starts from.
func placeOf(labels []string) place {
	var p place
	for _, label := range labels {
		if name, err := strconv.Unquote(label); err == nil {
			p = append(p, name)
		} else if index, err := strconv.Atoi(label); err == nil {
			p = append(p, index)
		} else if !strings.HasPrefix(label, "#") {
			p = append(p, label)
		}
	}
	return p
}

func (p place) path() cue.Path {
	selectors := make([]cue.Selector, len(p))
	for i, step := range p {
		if index, ok := step.(int); ok {
			selectors[i] = cue.Index(index)
		} else {
			selectors[i] = cue.Str(fmt.Sprint(step))
		}
	}
	return cue.MakePath(selectors...)
}

func (p place) String() string { return p.path().String() }

func (p place) then(step any) place { return append(p[:len(p):len(p)], step) }

// sources are files that were merged, the one that wins first.
type sources []source

// fault blames the file that wrote the value at p or, when none did, the nearest value round it.
func (all sources) fault(p place, format string, args ...any) Error {
	message := fmt.Sprintf(format, args...)
	for ; len(p) > 0; p = p[:len(p)-1] {
		for _, s := range all {
			if position := s.value.LookupPath(p.path()).Pos(); position.IsValid() {
				return Error{s.file, position.Line(), position.Column(), message}
			}
		}
	}
	return Error{all[0].file, 1, 1, message}
}

// merged lays each file over the ones that it extends.
func (all sources) merged() map[string]any {
	data := map[string]any{}
	for _, layer := range slices.Backward(all) {
		overlay(data, layer.data)
	}
	return data
}

func overlay(base, top map[string]any) {
	for name, value := range top {
		fields, ok := value.(map[string]any)
		// YAML reads a bare "secrets:" as null.
		if !ok && value != nil {
			base[name] = value
			continue
		}
		inherited, ok := base[name].(map[string]any)
		if !ok {
			inherited = map[string]any{}
			base[name] = inherited
		}
		overlay(inherited, fields)
	}
}
