package main

import (
	"errors"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/advisories/store"
)

func init() {
	register("advisories", forCI, "Fetch the advisories that the dependencies gate reads.", &advisoriesCmd{})
}

type advisoriesCmd struct {
	Fetch advisoriesFetchCmd `cmd:"" help:"Fetch OSV records from a mirror, or refresh those that were fetched before."`
}

type advisoriesFetchCmd struct {
	Mirror    string   `arg:"" optional:"" help:"An address that has ECOSYSTEM/all.zip under it, or that of one zip. Without it, each zip is refreshed from where it came."`
	Ecosystem []string `placeholder:"NAME" help:"Fetch only these: npm, PyPI, Go, crates.io, RubyGems, Packagist, Maven or NuGet."`
	Into      string   `placeholder:"FOLDER" help:"Where to keep them, for a gate that names it in config.advisories. The default is uah's cache folder, which any other gate reads."`
	formatFlag
}

func (advisoriesFetchCmd) Help() string {
	return `No other command uses the network for advisories. A zip replaces the one before it only once it has been read whole.

Example, from OSV's own mirror:

  uah advisories fetch https://osv-vulnerabilities.storage.googleapis.com --ecosystem npm,PyPI`
}

func (c advisoriesFetchCmd) Run(in *invocation) error {
	result, err := c.fetch(in)
	if len(result.Advisories) == 0 {
		return c.failed(in, err)
	}
	if err != nil {
		result.Error = err.Error()
	}
	return errors.Join(err, c.print(in, result))
}

// fetch goes on past a zip that fails, so that the others are fresh.
func (c advisoriesFetchCmd) fetch(in *invocation) (result term.Advisories, err error) {
	if result.Folder = c.Into; c.Into == "" {
		if result.Folder, err = store.DefaultFolder(); err != nil {
			return result, err
		}
	}
	indexes, err := store.IndexFolder()
	if err != nil {
		return result, err
	}
	downloads, err := c.downloads(result.Folder)
	for _, download := range downloads {
		c.remark(in, "Fetching %s\n", download.Name)
		source, changed, failure := download.Fetch(in.ctx, result.Folder, indexes)
		if err = errors.Join(err, failure); failure == nil {
			result.Advisories = append(result.Advisories, term.FetchedAdvisories{Source: source, Changed: changed})
		}
	}
	return result, err
}

func (c advisoriesFetchCmd) downloads(folder string) ([]store.Download, error) {
	if c.Mirror != "" {
		return store.Downloads(c.Mirror, c.Ecosystem)
	}
	if len(c.Ecosystem) > 0 {
		return nil, errors.New("--ecosystem needs a mirror\nnext: uah advisories fetch MIRROR --ecosystem NAME")
	}
	downloads, err := store.Earlier(folder)
	if err == nil && len(downloads) == 0 {
		err = errors.New("nothing has been fetched yet, so name a mirror\nnext: uah advisories fetch --help")
	}
	return downloads, err
}
