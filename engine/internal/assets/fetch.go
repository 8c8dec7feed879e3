package assets

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/internal/resources"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

const (
	maxURI = 2048
	// maxWords bounds a description, and what a server says of a fault.
	maxWords = 500
)

// Fetch replaces a source's copy with what its server offers now. After a fetch that fails, none of the source is used.
func (s Sources) Fetch(ctx context.Context, name string) resources.Fetched {
	fetched := resources.Fetched{Name: name, Skipped: []resources.Skipped{}}
	if err := s.fetch(ctx, name, &fetched); err != nil {
		return resources.Fetched{Name: name, Error: brief(err.Error()), Skipped: []resources.Skipped{}}
	}
	return fetched
}

func (s Sources) fetch(ctx context.Context, name string, fetched *resources.Fetched) error {
	source := s.named[name]
	maxAge, err := time.ParseDuration(source.MaxAge)
	if err := cmp.Or(s.agreed(name), err); err != nil {
		return err
	}
	dir := filepath.Join(s.dir, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Each fetch removes the files that its own copy does not list.
	alone := flock.New(dir + ".lock")
	if _, err := alone.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer alone.Close()

	c, began := readCopy(s.dir, name), time.Now().UTC().Truncate(time.Second)
	c.Version, c.Setting, c.Fetched, c.Until = copyVersion, settingOf(source), began, began.Add(maxAge)
	pages, err := s.readServer(ctx, name)
	if ctx.Err() != nil {
		return ctx.Err() // an interrupted fetch says nothing of the server
	}
	if err == nil {
		err = c.replace(pages, fetched)
	}
	if c.Failed = err != nil; c.Failed {
		c.Fetched = time.Now().UTC()
	}
	return errors.Join(err, c.write())
}

func (c *sourceCopy) replace(pages []page, fetched *resources.Fetched) error {
	kept := map[string]copiedResource{}
	for _, p := range pages {
		uri, _ := secrets.Redact(p.uri)
		text, entry, err := c.textOf(uri, p)
		if err != nil {
			fetched.Skipped = append(fetched.Skipped, resources.Skipped{URI: brief(uri), Why: brief(err.Error())})
			continue
		}
		encoded, _ := json.Marshal(text) // only text
		entry.File = home.Digest(encoded)
		if err := os.WriteFile(filepath.Join(c.dir, "draft"), encoded, 0o600); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(c.dir, "draft"), filepath.Join(c.dir, entry.File)); err != nil {
			return err
		}
		kept[uri] = entry
	}
	c.Resources, c.Skipped = kept, len(fetched.Skipped)
	fetched.Assets, fetched.Until = len(kept), c.Until
	return nil
}

// write stores the copy, and removes every text that it does not offer.
func (c *sourceCopy) write() error {
	encoded, _ := json.Marshal(c) // only text and times
	if err := maybe.WriteFile(filepath.Join(c.dir, copyFile), encoded, 0o600); err != nil {
		return err
	}
	offered := map[string]bool{copyFile: true}
	for _, entry := range c.Resources {
		offered[entry.File] = !c.Failed
	}
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if !offered[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.dir, entry.Name())))
		}
	}
	return err
}

// textOf reads a resource as a file would be read, and then limits what a server may claim for it.
func (c *sourceCopy) textOf(uri string, p page) (text copiedText, entry copiedResource, err error) {
	switch {
	case p.fault != nil:
		return text, entry, p.fault
	case len(uri) > maxURI || strings.ContainsFunc(uri, unicode.IsControl) || strings.Contains(uri, "-->"):
		return text, entry, errors.New("its URI is too long, or not a URI")
	case len(p.text) > maxAssetSize:
		return text, entry, errors.New("it is larger than the limit of 1 MiB")
	}
	a, body, err := parse(p.text)
	if err != nil {
		return text, entry, err
	}
	entry.SHA256 = a.SHA256
	if entry.Since, err = c.date(&a, p.modified, c.Resources[uri]); err != nil {
		return text, entry, err
	}
	a.Path, a.Library, a.Description = uri, libraryPrefix+c.name, cmp.Or(a.Description, strings.Join(strings.Fields(p.description), " "))
	body, _ = secrets.Redact(body)
	a.fillIn(body)
	a.keepToSource()
	return copiedText{a, body}, entry, nil
}

// date sets when an asset was last known to be true, and returns the earliest day on which its text was as it is.
// A server may make a text older, but not younger than uah has seen it to be.
func (c *sourceCopy) date(a *Asset, modified string, earlier copiedResource) (since string, err error) {
	if err := readDate("its lastModified", &modified); err != nil {
		return "", err
	}
	// A day's room is for the server's time zone.
	if latest := max(a.Reviewed, modified); latest > c.Fetched.AddDate(0, 0, 1).Format(time.DateOnly) {
		return "", fmt.Errorf("it is dated %s, in the future", latest)
	}
	claimed, today := cmp.Or(a.Reviewed, modified), c.Fetched.Format(time.DateOnly)
	if since = min(cmp.Or(claimed, today), today); earlier.SHA256 == a.SHA256 {
		since = min(since, earlier.Since)
	}
	if claimed != "" {
		a.Reviewed = since
	}
	return since, nil
}

// keepToSource puts every name under the source's, so that a server can neither shadow nor supersede another's asset.
// It also redacts what a search would show.
func (a *Asset) keepToSource() {
	own := func(name string) string {
		if name == "" || name == a.place() {
			return name
		}
		return placeIn(a.Library, oneLine(name))
	}
	a.ID, a.SupersededBy, a.Description = own(a.ID), own(a.SupersededBy), oneLine(a.Description)
	if strings.Trim(a.Kind, "abcdefghijklmnopqrstuvwxyz") != "" || len(a.Kind) > 32 {
		a.Kind = "doc"
	}
	for _, names := range [][]string{a.Links, a.Supersedes} {
		for i := range names {
			names[i] = own(names[i])
		}
	}
	for _, words := range [][]string{a.Tags, a.Capabilities, a.Runtimes, a.NeedsFiles, a.NeedsPrograms} {
		for i := range words {
			words[i] = oneLine(words[i])
		}
	}
}

// brief redacts a server's words, and cuts them short.
func brief(text string) string {
	if text, _ = secrets.Redact(text); len(text) > maxWords {
		return strings.ToValidUTF8(text[:maxWords], "") + "…"
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(brief(text)), " ") }
