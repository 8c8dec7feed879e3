package programs

import (
	"slices"
	"strings"
)

// flag reads one word of flags, and returns how many of the following words it used.
func (r *reading) flag(word string, following []string) int {
	name, value, attached := strings.Cut(word, "=")
	if attached && value == "" && len(name) == len("-d") {
		value = "=" // cut -d=
	}
	specs := r.find(name)
	if negated, ok := strings.CutPrefix(name, "--no-"); ok && specs == nil && rehearses(r.find("--"+negated)) {
		r.drop("dry")
	}
	if specs == nil && !strings.HasPrefix(word, "--") && !r.Is("words") {
		return r.cluster(word, following)
	}
	if specs == nil && r.Is("abbreviates") {
		specs = r.complete(name)
	}
	if specs == nil {
		r.Flags = append(r.Flags, name)
		r.stray = !attached
		return 0
	}
	return r.take(specs, value, attached, following)
}

// cluster reads letters that share a dash, as in -xzf FILE or -ofile.
func (r *reading) cluster(word string, following []string) int {
	for i, letter := range word[1:] {
		name := "-" + string(letter)
		specs := r.find(name)
		switch {
		case specs == nil:
			r.Flags = append(r.Flags, name)
			r.stray = true
		case specs[0].valued:
			value := word[min(i+len(name), len(word)):]
			return r.take(specs, value, value != "", following)
		default:
			r.take(specs, "", false, nil)
			if slices.Contains(specs[0].traits, "suffixed") {
				return 0 // The rest is an optional value, as in -i.bak.
			}
		}
	}
	return 0
}

// find looks a flag up in the subcommand, then in those above it.
func (r *reading) find(name string) []*flag {
	for _, e := range slices.Backward(r.path) {
		if specs := e.flags[name]; specs != nil {
			return specs
		}
		if r.Is("own-flags") {
			break
		}
	}
	if r.Is("words") && strings.HasPrefix(name, "--") {
		return r.find(name[1:])
	}
	return nil
}

// complete finds the flag that a prefix stands for, as getopt does with --har.
func (r *reading) complete(prefix string) []*flag {
	var best string
	for name := range r.entry().flags {
		if len(prefix) > 2 && strings.HasPrefix(name, prefix) && (best == "" || name < best) {
			best = name
		}
	}
	return r.entry().flags[best]
}

func rehearses(specs []*flag) bool {
	return slices.ContainsFunc(specs, func(f *flag) bool { return slices.Contains(f.traits, "dry") })
}

// drop takes back a trait that an earlier flag gave.
func (r *reading) drop(trait string) {
	r.traits = slices.DeleteFunc(r.traits, func(given string) bool { return given == trait })
}

func (r *reading) take(specs []*flag, value string, attached bool, following []string) (used int) {
	first := specs[0]
	r.stray = false
	r.Flags = append(r.Flags, first.name)
	switch {
	case attached || len(following) == 0 || slices.Contains(first.traits, "attached"):
	case first.valued, rehearses(specs) && following[0] == "false":
		value, used = following[0], 1
	}
	if first.valued {
		r.Args = append(r.Args, Arg{Role: first.role, Text: value, Flag: first.name})
	} else if slices.Contains([]string{"false", "f", "none", "no", "off", "0"}, strings.ToLower(value)) {
		if rehearses(specs) {
			r.drop("dry")
		}
		return used
	}
	for _, f := range specs {
		if f.values != nil && !matchAny(f.values, strings.ToLower(value)) {
			continue
		}
		for _, kind := range f.facts {
			r.Facts = append(r.Facts, Fact{kind, r.Command + " " + f.name})
		}
		r.traits = append(r.traits, f.traits...)
		if f.operands != nil {
			r.shape = f.operands
		}
	}
	return used
}
