package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/install/edit"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// revision brings one file from the parts that its record claims to those that are wanted.
type revision struct {
	name   string
	record *record
	owner  string
	// force overwrites what the user changed in uah's own parts.
	force bool
	// data is the file so far, or nil if there is none.
	data  []byte
	notes []string
}

func (r *revision) run(wanted []part) error {
	var kept []*claim
	for _, p := range wanted {
		c := r.claimFor(p, wanted, kept)
		ours, err := r.put(p, c)
		if err != nil {
			return err
		}
		if c == nil && !ours {
			continue // the user has it already, and so keeps it
		}
		if c == nil {
			c = &claim{At: p.entry.Path}
			r.record.Claims = append(r.record.Claims, c)
		}
		if ours {
			c.Kind, c.Digest = p.kind, p.digest()
		}
		if r.owner != "" && !slices.Contains(c.For, r.owner) {
			c.For = append(c.For, r.owner)
		}
		kept = append(kept, c)
	}
	return r.release(kept)
}

// claimFor finds the part as it was last written. A list holds many items, so there it is the one
// that is equal or else one that is wanted no more.
func (r *revision) claimFor(p part, wanted []part, taken []*claim) (found *claim) {
	for _, c := range r.record.Claims {
		switch {
		case !c.sameSlot(p) || slices.Contains(taken, c):
		case p.kind != item || c.Digest == p.digest():
			return c
		case !slices.ContainsFunc(c.For, func(owner string) bool { return owner != r.owner }) &&
			!slices.ContainsFunc(wanted, func(other part) bool { return other.digest() == c.Digest }):
			found = c
		}
	}
	return found
}

// release takes out the parts that no worktree needs any longer.
func (r *revision) release(kept []*claim) error {
	var remaining []*claim
	for _, c := range r.record.Claims {
		if !slices.Contains(kept, c) {
			c.For = slices.DeleteFunc(c.For, func(owner string) bool { return owner == r.owner })
		}
		if slices.Contains(kept, c) || len(c.For) > 0 {
			remaining = append(remaining, c)
		} else if err := r.take(c); err != nil {
			return err
		}
	}
	r.record.Claims = remaining
	if len(remaining) == 0 && r.record.Created && digestText(r.data) == digestText([]byte(r.record.Start)) {
		r.data = nil
	}
	return nil
}

// edit changes part of the file, which it creates if need be.
func (r *revision) edit(start string, change func(*edit.File) error) error {
	if r.data == nil {
		r.data, r.record.Created, r.record.Start = []byte(start), true, start
	}
	f, err := edit.Open(r.name, r.data)
	if err == nil {
		err = change(f)
		r.data = f.Bytes()
	}
	return err
}

func (r *revision) edited(what string) error {
	return fmt.Errorf("%s: %s is not as uah init wrote it\nnext: to keep the change, move it out of uah's part; to drop it, run: uah init --force", r.name, what)
}

// put makes the file hold the part, which c claims if it is not nil. It reports whether uah wrote what is there.
func (r *revision) put(p part, c *claim) (ours bool, err error) {
	switch p.kind {
	case wholeFile, seed:
		return r.putFile(p, c)
	case section:
		err = r.edit(p.start, func(f *edit.File) error {
			body, found, err := f.Section()
			if ours = c != nil || body != p.text; err != nil || body == p.text {
				return err
			}
			if found && !r.force && (c == nil || c.Digest != digestText([]byte(body))) {
				return r.edited("the marked section")
			}
			return f.SetSection(p.text)
		})
	default:
		err = r.edit("", func(f *edit.File) (err error) {
			ours, err = r.putEntry(f, p, c)
			return err
		})
	}
	return ours, err
}

func (r *revision) putFile(p part, c *claim) (ours bool, err error) {
	switch present := digestText(r.data); {
	case p.asIs, p.kind == seed && c != nil && r.data == nil:
		return false, nil
	case r.data != nil && present == p.digest():
		return c != nil, nil
	case r.data == nil, c != nil && present == c.Digest:
	case p.kind == seed:
		return false, nil
	case c == nil:
		return false, fmt.Errorf("%s is in the way of a file that uah writes\nnext: move it, then run: uah init", r.name)
	case !r.force:
		return false, r.edited("the file")
	}
	r.data = []byte(p.text)
	return true, nil
}

func (r *revision) putEntry(f *edit.File, p part, c *claim) (ours bool, err error) {
	if has, err := f.Has(p.entry); has || err != nil {
		return c != nil, err
	}
	if c != nil {
		if old, ok := claimed(f, c); ok {
			return true, f.Replace(old, p.entry)
		}
	}
	place := strings.Join(p.entry.Path, ".")
	if old, ok := r.editedHook(f, p.entry.Path); ok && !r.force {
		return false, r.edited("the uah hook in " + place)
	} else if ok {
		return true, f.Replace(old, p.entry)
	}
	if value, _ := f.Get(p.entry.Path...); value != nil && p.kind == setting {
		r.notes = append(r.notes, fmt.Sprintf("%s keeps your own %s. uah would set it to %s.", r.name, place, p.entry.Value))
		return false, nil
	}
	made, err := f.Add(p.entry)
	for _, path := range made {
		if !slices.ContainsFunc(r.record.Made, func(other []string) bool { return slices.Equal(other, path) }) {
			r.record.Made = append(r.record.Made, path)
		}
	}
	return true, err
}

// entries returns what the file holds at path: each item of a list, or the one value.
func entries(f *edit.File, path []string) (found []edit.Entry, digests []string) {
	value, _ := f.Get(path...)
	values, isList := value.([]any)
	if !isList && value != nil {
		values = []any{value}
	}
	for _, v := range values {
		found, digests = append(found, edit.Entry{Path: path, Value: encode(v, ""), Item: isList}), append(digests, digestValue(v))
	}
	return found, digests
}

func claimed(f *edit.File, c *claim) (edit.Entry, bool) {
	found, digests := entries(f, c.At)
	if i := slices.Index(digests, c.Digest); i >= 0 {
		return found[i], true
	}
	return edit.Entry{}, false
}

// editedHook finds a hook that runs uah and that no claim accounts for.
func (r *revision) editedHook(f *edit.File, path []string) (edit.Entry, bool) {
	found, digests := entries(f, path)
	for i, e := range found {
		if len(path) == 2 && path[0] == "hooks" && strings.Contains(string(e.Value), runtimes.HookProgram) &&
			!slices.ContainsFunc(r.record.Claims, func(c *claim) bool { return c.Digest == digests[i] }) {
			return e, true
		}
	}
	return edit.Entry{}, false
}

var errEdited = errors.New("edited")

// take removes a part, unless the user has changed it.
func (r *revision) take(c *claim) (err error) {
	what := "it"
	switch {
	case r.data == nil:
	case c.Kind == section:
		what, err = "its marked section", r.edit("", func(f *edit.File) error {
			if body, found, _ := f.Section(); found && digestText([]byte(body)) != c.Digest {
				return errEdited
			}
			return f.RemoveSection()
		})
	case c.Kind == setting || c.Kind == item:
		what, err = "the uah hook in "+strings.Join(c.At, "."), r.edit("", func(f *edit.File) error {
			if e, ok := claimed(f, c); ok {
				return f.Remove(e, r.record.Made)
			}
			if _, ok := r.editedHook(f, c.At); ok {
				return errEdited
			}
			_, err := f.Get()
			return err
		})
	case digestText(r.data) == c.Digest:
		r.data = nil
	default:
		err = errEdited
	}
	if errors.Is(err, errEdited) {
		r.notes, err = append(r.notes, fmt.Sprintf("%s: %s was edited, so it stays.", r.name, what)), nil
	}
	return err
}
