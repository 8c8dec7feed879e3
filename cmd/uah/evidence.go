package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence"
)

func init() {
	register("evidence", forAuditors, "Verify, read and compare signed bundles, offline.", &evidenceCmd{})
}

type evidenceCmd struct {
	Verify evidenceVerifyCmd `cmd:"" help:"Check that bundles are authentic, and that they passed."`
	Show   evidenceShowCmd   `cmd:"" help:"Tell a bundle's story, in the terminal or as a page."`
	Diff   evidenceDiffCmd   `cmd:"" help:"List how two bundles differ."`
	Schema evidenceSchemaCmd `cmd:"" help:"Print the JSON Schema of the signed predicate."`
}

type evidenceVerifyCmd struct {
	Files []string `arg:"" name:"file" help:"Bundles. Several give one table."`
	trustFlags
	demandFlags
	formatFlag
}

func (evidenceVerifyCmd) Help() string {
	return `It needs no repository and no network. Exit codes: 0 authentic and passed, 1 not both, 2 could not run.

Examples:

  uah evidence verify evidence.tar.gz --key release.pub --replay
  uah evidence verify evidence.tar.gz --key release.pub --commit v1.4.0
  uah evidence verify archive/*.tar.gz --trust keys.yaml --policy audit.rego`
}

func (c evidenceVerifyCmd) Run(in *invocation) error {
	if c.trustFlags.empty() {
		return fmt.Errorf("say whose signature to trust: a key inside a bundle never is\nnext: uah evidence verify %s --key PUBLIC_KEY"+
			" (for bundles that you signed without --key, \"uah key show\" names it)", c.Files[0])
	}
	verifier, err := c.verifier(in, c.demandFlags)
	if err != nil {
		return err
	}
	if len(c.Files) > 1 {
		return c.many(in, verifier)
	}
	report, err := verifier.Verify(in.ctx, c.Files[0])
	if err != nil {
		return err
	}
	if c.json() {
		err = in.out.JSON(report)
	} else {
		in.out.Verification(report)
	}
	if err == nil && !report.Passed {
		return term.Refused
	}
	return err
}

// many goes on past a file that cannot be judged, so that the table is whole.
func (c evidenceVerifyCmd) many(in *invocation, verifier *evidence.Verifier) error {
	var rows []term.BundleRow
	var outcome error
	for _, file := range c.Files {
		report, err := verifier.Verify(in.ctx, file)
		if in.ctx.Err() != nil {
			return err
		}
		row := term.BundleRow{Report: report}
		if err != nil {
			row, outcome = term.BundleRow{Report: &evidence.Report{Version: 1, File: file}, Error: err.Error()}, term.Failed
		} else if report.Forget(); !report.Passed && outcome == nil {
			outcome = term.Refused
		}
		rows = append(rows, row)
	}
	return errors.Join(c.print(in, term.BundleTable{Passed: outcome == nil, Bundles: rows}), outcome)
}

type evidenceShowCmd struct {
	File string   `arg:"" optional:"" help:"A bundle. The default is that of this worktree's last cycle."`
	HTML pageFlag `name:"html" help:"Write one self-contained page: to standard output, or with --html FILE.html to a file."`
	trustFlags
	demandFlags
	formatFlag
}

func (evidenceShowCmd) Help() string {
	return `Checksums and the chain are always checked; the signature only if you say whom to trust.
It exits with 1 for a bundle that is found not to be authentic, but with 0 for one that did not pass.

Example:

  uah evidence show evidence.tar.gz --key release.pub --html evidence.html`
}

func (c evidenceShowCmd) Run(in *invocation) error {
	if c.Replay && c.trustFlags.empty() {
		return errors.New("--replay runs the bundle's policies, so first say whose signature to trust, with --key or --trust")
	}
	verifier, err := c.verifier(in, c.demandFlags)
	if err != nil {
		return err
	}
	if c.File == "" {
		if c.File, err = lastBundle(in); err != nil {
			return err
		}
	}
	report, err := verifier.Verify(in.ctx, c.File)
	if err != nil {
		return err
	}
	switch {
	case c.HTML.wanted:
		err = c.HTML.write(in, report)
	case c.json():
		err = in.out.JSON(report.Detail())
	default:
		in.out.Story(report)
	}
	if err == nil && len(report.Faults) > 0 {
		return term.Refused
	}
	return err
}

func lastBundle(in *invocation) (string, error) {
	w, err := in.worktree()
	if err != nil {
		return "", fmt.Errorf("name a bundle: %w", err)
	}
	status, err := w.Status(in.ctx, "")
	if err == nil && status.Bundle == "" {
		err = errors.New("name a bundle: this worktree has none from its last cycle\nnext: uah evidence show FILE")
	}
	return status.Bundle, err
}

// pageFlag is a switch that may be followed by the name of a page.
type pageFlag struct {
	wanted bool
	file   string
}

func (pageFlag) IsBool() bool { return true }

func (p *pageFlag) Decode(ctx *kong.DecodeContext) error {
	p.wanted = true
	next := ctx.Scan.Peek()
	if ending := strings.ToLower(filepath.Ext(next.String())); next.Type == kong.FlagValueToken || next.IsValue() && strings.HasPrefix(ending, ".htm") {
		p.file = ctx.Scan.Pop().String()
	}
	return nil
}

func (p pageFlag) write(in *invocation, report *evidence.Report) error {
	if p.file == "" || p.file == "-" {
		return evidence.WriteHTML(in.out, report)
	}
	if isGzip(p.file) {
		return fmt.Errorf("--html would replace the archive %s", p.file)
	}
	var page bytes.Buffer
	if err := evidence.WriteHTML(&page, report); err != nil {
		return err
	}
	if err := os.WriteFile(p.file, page.Bytes(), 0o644); err != nil {
		return err
	}
	in.err.Printf("Wrote %s. The signature was %s.\n", p.file, report.Signature)
	return nil
}

type evidenceDiffCmd struct {
	Earlier string `arg:"" help:"A bundle."`
	Later   string `arg:"" help:"Another."`
	trustFlags
	formatFlag
}

func (c evidenceDiffCmd) Run(in *invocation) error {
	verifier, err := c.verifier(in, demandFlags{})
	if err != nil {
		return err
	}
	var reports [2]*evidence.Report
	for i, file := range []string{c.Earlier, c.Later} {
		if reports[i], err = verifier.Verify(in.ctx, file); err != nil {
			return err
		}
		if faults := reports[i].Faults; len(faults) > 0 {
			return term.Refusal{What: fmt.Sprintf("%s is not authentic: %s", file, faults[0]), Next: "uah evidence show " + file}
		}
	}
	return c.print(in, term.Compare(reports[0], reports[1]))
}

type evidenceSchemaCmd struct{}

func (evidenceSchemaCmd) Run(in *invocation) error {
	_, err := in.out.Write([]byte(evidence.Schema))
	return err
}
