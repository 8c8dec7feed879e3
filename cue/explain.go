package cue

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"
)

// maxFaults bounds the places that are explained, since each costs an evaluation.
const maxFaults = 100

// explain turns CUE's errors, which speak of conflicts and disjunctions in the
// schema, into one fault per place in the user's file.
func (s schema) explain(err error, files sources, data map[string]any) []Error {
	var places []place
	messages := map[string][]string{}
	for _, e := range cueerrors.Errors(err) {
		p := placeOf(e.Path())
		format, args := e.Msg()
		if messages[p.String()] == nil {
			if len(places) == maxFaults {
				break
			}
			places = append(places, p)
		}
		messages[p.String()] = append(messages[p.String()], fmt.Sprintf(format, args...))
	}
	var faults []Error
	for _, p := range places {
		// A choice fails as a whole and again where it went wrong; the inner place says more.
		if !slices.ContainsFunc(places, func(q place) bool { return len(q) > len(p) && slices.Equal(q[:len(p)], p) }) {
			faults = append(faults, files.fault(p, "%s", s.reword(p, messages[p.String()], data)))
		}
	}
	return faults
}

func (s schema) reword(p place, messages []string, data map[string]any) string {
	last := messages[len(messages)-1]
	if len(p) == 0 {
		return last
	}
	said := func(text string) bool {
		return slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, text) })
	}
	name := fmt.Sprint(p[len(p)-1])
	parent := s.apply(skeleton(data, p[:len(p)-1])).LookupPath(p[:len(p)-1].path())
	got := lookup(data, p)
	switch {
	case said("field not allowed"):
		return fmt.Sprintf("unknown field %q: %s", p.String(), Suggest(name, fieldNames(parent)))
	case got == nil && (said("field is required") || said("incomplete value")):
		return fmt.Sprintf("%s is missing", p)
	case p[0] == "notify" && len(p) <= 2 && said("mismatched types"): // what was written may be a secret address, so it is not shown
		return fmt.Sprintf(`%s must be a set of fields, as in notify: me: {to: "desktop"}`, p)
	case !said("conflicting values") && !said("invalid value") && !said("incompatible list"):
		return fmt.Sprintf("%s: %s", p, last) // the schema's own words
	}
	want := expected(parent, p[len(p)-1])
	if choices := stringChoices(want); len(choices) > 0 {
		return fmt.Sprintf("%s cannot be %s: %s", p, show(got), Suggest(fmt.Sprint(got), choices))
	}
	if kind := want.IncompleteKind(); want.Exists() && kind&s.ctx.CompileString(show(got)).IncompleteKind() == 0 && kindWords[kind] != "" {
		if show(got) == "{}" { // which is how a field with no value is read
			return fmt.Sprintf("%s must be %s, and is empty", p, kindWords[kind])
		}
		return fmt.Sprintf("%s must be %s, not %.60s", p, kindWords[kind], show(got))
	}
	return fmt.Sprintf("%s: %s", p, last)
}

var kindWords = map[cue.Kind]string{
	cue.StringKind: "text in quotes",
	cue.IntKind:    "a whole number",
	cue.NumberKind: "a number",
	cue.BoolKind:   "true or false",
	cue.ListKind:   `a list, such as ["a", "b"]`,
	cue.StructKind: "a set of fields in braces",
}

// expected is what the schema wants of one field or element of parent.
func expected(parent cue.Value, step any) cue.Value {
	name := cue.Str(fmt.Sprint(step))
	for _, selector := range []cue.Selector{name.Optional(), name.Required(), cue.AnyString, cue.AnyIndex} {
		if want := parent.LookupPath(cue.MakePath(selector)); want.Exists() {
			return want
		}
	}
	return cue.Value{}
}

func stringChoices(want cue.Value) []string {
	op, options := want.Eval().Expr()
	if op != cue.OrOp {
		return nil
	}
	var choices []string
	for _, option := range options {
		text, err := option.String()
		if err != nil {
			return nil
		}
		choices = append(choices, text)
	}
	return choices
}

// skeleton keeps of data only the way to p, so that the schema can be asked what
// belongs there without the fault in the way. A gate's plugin picks its config's schema.
func skeleton(data any, p place) any {
	if list, ok := data.([]any); ok {
		kept := []any{}
		if len(p) > 0 {
			for range p[0].(int) + 1 {
				kept = append(kept, skeleton(lookup(list, p[:1]), p[1:]))
			}
		}
		return kept
	}
	kept := map[string]any{}
	if len(p) > 0 {
		if plugin, ok := lookup(data, place{"plugin"}).(string); ok {
			kept["plugin"] = plugin
		}
		kept[fmt.Sprint(p[0])] = skeleton(lookup(data, p[:1]), p[1:])
	}
	return kept
}

func lookup(data any, p place) any {
	for _, step := range p {
		index, isIndex := step.(int)
		if list, ok := data.([]any); ok && isIndex && index < len(list) {
			data = list[index]
			continue
		}
		fields, _ := data.(map[string]any)
		data = fields[fmt.Sprint(step)]
	}
	return data
}

func show(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
