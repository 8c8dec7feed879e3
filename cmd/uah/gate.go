package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

func init() {
	register("gate", forCI, "Check tests, secrets, licences and your own gates.", &gateCmd{})
}

type gateCmd struct {
	Check gateCheckCmd `cmd:"" help:"Run the gates, or the named ones."`
}

type gateCheckCmd struct {
	Names []string `arg:"" optional:"" name:"name" help:"Gates to run. The default is all."`

	Format  string            `enum:"text,json,sarif,junit,markdown,sarif-github" default:"text" help:"Output format: text, json, sarif, junit, markdown or sarif-github."`
	Output  map[string]string `mapsep:"none" placeholder:"FORMAT=FILE" help:"Also write the result to FILE. Repeatable."`
	Verbose bool              `short:"v" help:"List every finding."`

	Base        given  `placeholder:"REF" help:"Take the rules from REF, and check every commit since it."`
	AcceptRules bool   `help:"Let the change's own rules apply instead of REF's."`
	AcceptTests bool   `help:"As a person, accept the tests that the change drops or rewrites."`
	Goal        given  `placeholder:"FILE" help:"Fail changes outside this goal's scope, or to its frozen files."`
	Floor       string `placeholder:"FILE" help:"An organisation's profile, which the repository's may only tighten."`
	Staged      bool   `help:"Scan what is staged for secrets, not the whole worktree."`
	History     bool   `help:"Also scan for secrets every commit of every branch and tag."`

	NoRun bool   `xor:"run" help:"Run no command: read the reports that are there."`
	Save  string `xor:"run" placeholder:"DIR" help:"Keep the commands' results in DIR, for another job."`
	From  string `placeholder:"DIR" help:"With --no-run, read the results that --save kept."`

	WriteBaseline bool `help:"First accept the secrets that are there now, so that only new ones fail."`

	signingFlags
}

// given is a flag that may be left out but not left empty, as by an unset variable
// in a pipeline, which would quietly switch its protection off.
type given string

func (g *given) UnmarshalText(text []byte) error {
	if *g = given(text); *g == "" {
		return errors.New("the value is empty")
	}
	return nil
}

func (gateCheckCmd) Help() string {
	return `It needs no configuration. Exit codes: 0 passed, 1 a gate failed, 2 a gate could not run.

Examples:

  uah gate check
  uah gate check secrets --staged
  uah gate check --base origin/main --output sarif=uah.sarif`
}

func (c gateCheckCmd) Validate() error {
	for format := range c.Output {
		if !slices.Contains([]string{"json", "sarif", "junit", "markdown", "sarif-github"}, format) {
			return fmt.Errorf("--output: %q is not json, sarif, junit or markdown (or sarif-github)", format)
		}
	}
	if c.WriteBaseline && (c.Base != "" || c.Staged) {
		return errors.New("--write-baseline reads the whole worktree, so it takes neither --base nor --staged")
	}
	if c.History && (c.Base != "" || c.Staged) {
		return errors.New("--history reads every commit, so it takes neither --base nor --staged")
	}
	if c.Bundle == "" && c.signingFlags != (signingFlags{}) {
		return errors.New("there is nothing to sign without --bundle FILE")
	}
	return nil
}

func (c gateCheckCmd) Run(in *invocation) error {
	if c.AcceptTests && runtimes.Enclosing(os.Getenv) != "" {
		in.err.Printf("uah: refused: only a person may accept changed tests\nnext: ask a person to run it in their own terminal\n")
		return term.Refused
	}
	proof, err := c.check(in)
	if proof == nil {
		return c.abandon(in, err)
	}
	verdict := c.report(in, proof.Result)
	if err != nil {
		return err
	}
	if c.Bundle != "" {
		in.err.Printf("Wrote %s. To verify it: %s\n", c.Bundle, c.verifyCommand(c.Bundle))
	}
	return verdict
}

func (c gateCheckCmd) check(in *invocation) (*engine.Proof, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, err
	}
	if c.Base != "" {
		in.awaitRecords()
	}
	var signing engine.Signing
	if c.Bundle != "" {
		if signing, err = c.signing(in); err != nil {
			return nil, err
		}
	}
	progress := in.err.Progress()
	defer progress.Stop()
	options := engine.CheckOptions{Options: gates.Options{
		Names: c.Names, Base: string(c.Base), AcceptRules: c.AcceptRules, AcceptTests: c.AcceptTests, Staged: c.Staged, History: c.History,
		NoRun: c.NoRun, Save: c.Save, From: c.From, Progress: progress.Set,
	}}
	if c.Goal != "" {
		if options.Goal, err = fromRoot(w.Repo.Root, string(c.Goal)); err != nil {
			return nil, err
		}
	}
	if c.Floor != "" {
		if options.Floor, err = fromRoot(w.Repo.Root, c.Floor); err != nil {
			return nil, err
		}
	}
	if c.WriteBaseline {
		accept := w.AcceptSecrets
		if c.History {
			accept = w.Own(own.Key{}).AcceptSecretsInHistory
		}
		written, err := accept(in.ctx)
		if err != nil {
			return nil, err
		}
		in.err.Printf("Wrote %s. Commit it, and revoke any of its secrets that are real.\n", strings.Join(written, " and "))
	}
	if c.Bundle != "" {
		return w.BundleCheck(in.ctx, options, signing)
	}
	return w.Check(in.ctx, options)
}

// abandon gives programs a result to read even when no gate could start.
func (c gateCheckCmd) abandon(in *invocation, cause error) error {
	if c.Format == "text" {
		c.Format = ""
	}
	// An error about a profile may quote one of its commands.
	why, hidden := secrets.Redact(cause.Error())
	if hidden != nil {
		cause = errors.New(why)
	}
	err := c.write(in, &gates.Result{Version: 1, Gates: []gates.Gate{}, Notes: []string{why}})
	return errors.Join(cause, err)
}

func (c gateCheckCmd) report(in *invocation, result *gates.Result) error {
	if err := c.write(in, result); err != nil {
		return err
	}
	return exitOf(result.Verdict)
}

func exitOf(verdict gates.Verdict) error {
	switch verdict {
	case gates.Pass:
		return nil
	case gates.Fail:
		return term.Refused
	}
	return term.Failed
}

func (c gateCheckCmd) write(in *invocation, result *gates.Result) error {
	var errs []error
	annotations := in.err
	switch c.Format {
	case "":
	case "text":
		in.out.Check(result, c.Verbose)
		annotations = in.out
	default:
		errs = append(errs, result.Write(in.out, dialect(c.Format)))
	}
	for format, file := range c.Output {
		if err := refusePlantedLink(in, result, file); err != nil {
			errs = append(errs, err)
			continue
		}
		errs = append(errs, writeResult(result, dialect(format), file, os.O_TRUNC))
	}
	if inGitHubActions() {
		errs = append(errs, result.Write(annotations, "github"))
		if summary := os.Getenv("GITHUB_STEP_SUMMARY"); summary != "" {
			// A container often cannot write there, and the verdict does not depend on it.
			if err := writeResult(result, "markdown", summary, os.O_APPEND); err != nil {
				in.err.Printf("uah: no job summary: %s\n", err)
			}
		}
	}
	return errors.Join(errs...)
}

// refusePlantedLink keeps a confined command from having uah write for it, through a link where the output goes.
func refusePlantedLink(in *invocation, result *gates.Result, file string) error {
	// A command that was stopped may have no tier, and a check that was interrupted has no gates.
	mayBeConfined := func(gate gates.Gate) bool {
		return gate.Command != nil && (gate.Command.Tier != "" || gate.Command.Exit == nil && gate.Evidence == "measured")
	}
	if in.ctx.Err() == nil && !slices.ContainsFunc(result.Gates, mayBeConfined) {
		return nil
	}
	w, err := in.worktree()
	if err != nil {
		return err
	}
	if link := paths.LinkUnder(w.Repo.Root, file); link != "" {
		return fmt.Errorf("--output: %s was not written, because %s is a symbolic link", file, link)
	}
	return nil
}

func inGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// dialect takes SARIF that is written in GitHub Actions to be meant for GitHub.
func dialect(format string) string {
	if format == "sarif" && inGitHubActions() {
		return "sarif-github"
	}
	return format
}

func writeResult(result *gates.Result, format, name string, mode int) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(result.Write(file, format), file.Close())
}
