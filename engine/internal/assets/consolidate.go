package assets

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Consolidate merges the named assets into a new one that supersedes them, and
// returns its path. Sections that repeat are kept once. No source changes.
func (l *Library) Consolidate(ctx context.Context, name string, sources []string) (string, error) {
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`).MatchString(name) {
		return "", fmt.Errorf("%q cannot name an asset: use lower-case letters, digits and dashes", name)
	}
	if taken, err := l.named(ctx, name); err != nil || len(taken) > 0 {
		return "", errors.Join(err, fmt.Errorf("an asset is already called %s: choose a new name", name))
	}
	target := path.Join(ownFolders[0], name, skillFile)
	merged := merger{Name: name, Reviewed: l.today.Format(time.DateOnly)}
	for _, source := range sources {
		found, err := l.named(ctx, source)
		if err != nil || len(found) == 0 {
			return "", errors.Join(err, fmt.Errorf("there is no asset %s: see uah assets list --historical", source))
		}
		if !found[0].Fetched.IsZero() {
			return "", fmt.Errorf("%s is outside content, and a merged asset would pass for the repository's own", source)
		}
		a, body, err := read(l.file(found[0].Library, found[0].Path))
		if err != nil {
			return "", fmt.Errorf("read %s: %w", found[0].place(), err)
		}
		if a.Library == "" {
			body = moveLinks(body, path.Dir(a.Path), path.Dir(target))
		}
		merged.add(a, body)
	}
	header, err := yaml.Marshal(merged)
	if err != nil {
		return "", err
	}
	text := "---\n" + string(header) + "---\n\n" + strings.TrimSpace(strings.Join(merged.sections, "")) + "\n"
	return target, create(l.file("", target).onDisk, []byte(text), 0o644)
}

// merger is the new asset. Its exported fields are the front matter.
type merger struct {
	Name         string
	Description  string
	Kind         string
	Tags         []string `yaml:",omitempty,flow"`
	Capabilities []string `yaml:",omitempty,flow"`
	Supersedes   []string `yaml:",flow"`
	Reviewed     string

	sections []string
}

func (m *merger) add(a Asset, body string) {
	if m.Kind == "" {
		m.Kind = a.Kind
	}
	if !strings.Contains(m.Description, a.Description) {
		m.Description = strings.TrimSpace(m.Description + " " + a.Description)
	}
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(append(a, b...)))) }
	m.Tags, m.Capabilities, m.Supersedes = union(m.Tags, a.Tags), union(m.Capabilities, a.Capabilities), union(m.Supersedes, []string{a.ID})
	for _, section := range sections(body) {
		if !slices.ContainsFunc(m.sections, func(kept string) bool { return slices.Equal(strings.Fields(kept), strings.Fields(section)) }) {
			m.sections = append(m.sections, section)
		}
	}
}

// moveLinks keeps a text's relative links working from another folder.
func moveLinks(body, from, to string) string {
	return regexp.MustCompile(markdownLink).ReplaceAllStringFunc(body, func(match string) string {
		target, isLink := strings.CutPrefix(match, "](")
		if link, err := url.Parse(target); !isLink || err != nil || !isLocal(link) {
			return match
		}
		return "](" + strings.Repeat("../", strings.Count(to, "/")+1) + path.Join(from, target)
	})
}

// create writes a file that must not exist yet.
func create(name string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Sync(), f.Close())
}
