package assets

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/encoded"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/resources"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// Sources are the MCP servers that a worktree's register names. The zero value names none.
//
// A search never reaches a server. It reads the copy that the last fetch left in the user's state, so a query
// stays on this machine, and whoever can have uah search cannot have it start a command or reach a host.
type Sources struct {
	// Err says why the register could not be read.
	Err error

	named map[string]resources.Source
	repo  tree.Repo
	// dir holds a folder for each source's copy. It is empty for a user who has no home.
	dir      string
	confines bool
}

// SourcesOf reads the register among a worktree's files.
func SourcesOf(h *home.Home, files fs.FS, readProfile func() (cue.Profile, error)) Sources {
	s := Sources{repo: h.Repo, dir: copiesDir(h)}
	file, err := cue.Find(files, "claims")
	if s.Err = err; file == "" {
		return s
	}
	// Most registers name no source, and loading one would double the time of a search.
	if text, err := fs.ReadFile(files, file); err == nil && !bytes.Contains(encoded.Decode(text), []byte("sources")) {
		return s
	}
	profile, err := readProfile()
	if s.Err = err; err != nil {
		return s
	}
	register, err := cue.LoadRegister(files, file, profile)
	if s.Err = err; err == nil {
		s.named, s.confines = register.Sources, profile.Confines()
	}
	return s
}

func copiesDir(h *home.Home) string {
	if h.User == "" {
		return ""
	}
	return filepath.Join(h.User, paths.Sources)
}

// Names lists the sources, sorted.
func (s Sources) Names() []string { return slices.Sorted(maps.Keys(s.named)) }

// Items returns what the user must agree to, for each source.
func (s Sources) Items() (items []consent.Item) {
	for _, name := range s.Names() {
		items = append(items, s.item(name))
	}
	return items
}

func (s Sources) item(name string) consent.Item {
	source := s.named[name]
	item := consent.Item{
		Root: s.repo.Root, Repository: s.repo.CommonDir, Section: "sources", Name: name,
		Setting: []any{source.URL, source.Token}, Command: source.Command,
	}
	if item.Does = fmt.Sprintf("run %q", source.Command); source.URL != "" {
		item.Does = "connect to " + shownURL(source.URL)
	} else if !s.isOfWorktree(item) || !s.confines {
		// An agreement to a confined server must not outlast its confinement.
		item.Does, item.Setting = item.Does+", unconfined", "unconfined"
	}
	if source.Token != "" {
		item.Does += ", with the token in " + source.Token
	}
	item.Does += ", and offer its resources as assets"
	return item
}

// isOfWorktree reports whether a command names a file or folder of the worktree, where an agent can write.
func (s Sources) isOfWorktree(item consent.Item) bool {
	state, err := item.State()
	return err != nil || len(state.Files) > 0 || slices.ContainsFunc(item.Command, func(word string) bool {
		return word == "." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || strings.Contains(word, s.repo.Root)
	})
}

// shownURL leaves out a query, which may hold a key.
func shownURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "an address that is not a URL"
	}
	shown, _ := secrets.Redact(parsed.Scheme + "://" + parsed.Host + parsed.Path)
	return shown
}

// agreed fails unless a source may be fetched, and its copy used.
func (s Sources) agreed(name string) error {
	if s.dir == "" {
		return errors.New("there is no home folder to keep its copy in: set HOME")
	}
	return s.item(name).Check()
}
