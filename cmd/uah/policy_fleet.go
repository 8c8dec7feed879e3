package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/cmd/internal/authoring"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

type policyBuildCmd struct {
	policyFolder
	Output   string `required:"" short:"o" placeholder:"FILE" help:"Where to write the bundle, a .tar.gz."`
	Key      string `help:"Sign with this key: a file, env://VARIABLE or a KMS URI. uah pulls only signed bundles."`
	Profile  string `placeholder:"FILE" help:"A profile to ship as the floor of every repository."`
	Revision string `help:"Must sort after the last one. The default is the time."`
	formatFlag
}

func (policyBuildCmd) Help() string {
	return "Example:\n\n  uah policy build --output org.tar.gz --key org.key --profile floor.cue"
}

func (c policyBuildCmd) Run(in *invocation) error {
	bundle, err := c.gather(in)
	if err != nil {
		return err
	}
	var signer *policies.BundleSigner
	if c.Key != "" {
		key, err := sign.Open(in.ctx, c.Key, in.prompt())
		if err != nil {
			return err
		}
		signer = &policies.BundleSigner{PublicKey: key.Public.String(), Sign: func(message []byte) ([]byte, error) { return key.Sign(in.ctx, message) }}
	}
	packed, err := bundle.Pack(signer)
	if err == nil {
		err = maybe.WriteFile(c.Output, packed, 0o644)
	}
	if err != nil {
		return err
	}
	err = c.print(in, term.BundleBuilt{Bundle: c.Output, Revision: bundle.Revision, Signed: signer != nil})
	if signer == nil {
		c.remark(in, "It is not signed, so OPA can load it but no profile can pull it: add --key.\n")
	}
	return err
}

// gather refuses what lint would, since a rule that never fires is worst when a whole fleet relies on it.
func (c policyBuildCmd) gather(in *invocation) (bundle policies.Bundle, err error) {
	w, fsys, dir, err := c.open(in)
	if err != nil {
		return bundle, err
	}
	findings, err := engine.LintPolicies(fsys, dir, own.Key{})
	for _, finding := range findings {
		if !finding.Warning && filepath.Base(finding.File) != filepath.Base(c.Profile) {
			err = errors.Join(err, finding)
		}
	}
	if err != nil {
		return bundle, err
	}
	bundle.Revision = cmp.Or(c.Revision, time.Now().UTC().Format("20060102T150405.000Z"))
	if bundle.Layer, err = policies.ReadLayer("bundle", fsys, dir); err != nil {
		return bundle, err
	}
	if c.Profile == "" && len(bundle.Layer.Files) == 0 {
		return bundle, fmt.Errorf("there are no policies in %s, and no --profile", dir)
	}
	if c.Profile == "" {
		return bundle, nil
	}
	floor, err := cue.LoadFloor(typedFiles{}, filepath.ToSlash(c.Profile))
	if err != nil {
		return bundle, err
	}
	warnings, err := authoring.AddFloor(&bundle, floor, w.Repo.Root)
	for _, warning := range warnings {
		in.err.Printf("uah: %s: %s\n", term.Notice.Of("warning"), warning)
	}
	return bundle, err
}

// typedFiles opens paths as the user typed them.
type typedFiles struct{}

func (typedFiles) Open(name string) (fs.File, error) { return os.Open(name) }

type policyPullCmd struct {
	Floor string `placeholder:"FILE" help:"Also pull the sources that this floor names."`
	formatFlag
}

func (policyPullCmd) Help() string {
	return "It exits with 1 if a bundle was refused, and with 2 if a source was out of reach. Either way the last good bundle stays."
}

func (c policyPullCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err == nil && c.Floor != "" {
		c.Floor, err = fromRoot(w.Repo.Root, c.Floor)
	}
	if err != nil {
		return err
	}
	pulled, err := w.PullPolicies(in.ctx, c.Floor)
	if err != nil {
		return err
	}
	err = c.print(in, term.BundlesPulled{Sources: pulled})
	has := func(status string) bool {
		return slices.ContainsFunc(pulled, func(p engine.Pulled) bool { return p.Status == status })
	}
	if err == nil && has("unreachable") {
		return term.Failed
	}
	return refusedIf(has("refused"), err)
}
