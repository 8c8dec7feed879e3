package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/audit"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

func init() {
	register("audit", forAuditors, "Say who made each commit of a range, and whether it was checked and reviewed.", &auditCmd{})
}

// signatureSuffix is added to a report's name, to name its signature.
const signatureSuffix = ".sigstore.json"

type auditCmd struct {
	Range     string    `arg:"" help:"Commits, as git names them: v1.0.0..HEAD, or one ref for all its history."`
	Since     time.Time `format:"2006-01-02" placeholder:"YYYY-MM-DD" help:"Leave out what was committed before this day, in UTC."`
	Until     time.Time `format:"2006-01-02" placeholder:"YYYY-MM-DD" help:"Leave out what was committed after this day."`
	Bundles   []string  `sep:"none" placeholder:"DIR" help:"A folder of bundles, or one bundle. Repeatable."`
	Policy    []string  `sep:"none" placeholder:"FILE" help:"Your own demands, in package uah.commit or uah.audit. Repeatable."`
	NoRecords bool      `help:"Take a clone without refs/notes/uah to mean that nobody has recorded."`
	trustFlags

	Format     string `group:"The report:" enum:"text,json,csv,html" default:"text" help:"Output format: text, json, csv or html."`
	Output     string `group:"The report:" short:"o" placeholder:"FILE" help:"Write the report to FILE."`
	Sign       bool   `group:"The report:" help:"Sign it as an in-toto statement, in FILE.sigstore.json."`
	SigningKey string `group:"The report:" placeholder:"KEY" help:"Sign with this file, env://VARIABLE or KMS URI. The default is your own evidence key."`
}

func (auditCmd) Help() string {
	return `It needs a clone, and no network. Without --trust or --key, only your own key is trusted.
Exit codes: 0 every demand is met, 1 one is not, 2 the report is incomplete or could not be made.

Examples:

  uah audit v1.0.0..HEAD --bundles evidence --trust keys.yaml --policy demands.rego
  uah audit main --since 2026-01-01 --until 2026-03-31 --format html --output audit.html --sign`
}

func (c auditCmd) Run(in *invocation) error {
	signer, err := c.signer(in)
	if err != nil {
		return err
	}
	report, err := c.report(in)
	if err != nil {
		return formatFlag{c.Format}.failed(in, err)
	}
	if c.Output == "" {
		err = c.render(in.out, report)
	} else {
		err = c.save(in, report, signer)
	}
	if err != nil {
		return err
	}
	// Whoever sends a report elsewhere must still hear that it is incomplete, or did not pass.
	if c.Output != "" || c.Format != "text" && !report.Passed {
		in.err.AuditVerdict(report)
	}
	if len(report.Gaps) > 0 {
		return term.Failed
	}
	return refusedIf(!report.Passed, nil)
}

// signer opens the key first, so that a wrong password is found before any work is done. It is nil if nothing is to be signed.
func (c auditCmd) signer(in *invocation) (*sign.Signer, error) {
	switch {
	case isGzip(c.Output):
		return nil, fmt.Errorf("--output would replace the archive %s", c.Output)
	case !c.Sign && c.SigningKey == "":
		return nil, nil
	case c.Output == "":
		return nil, errors.New("a signature is about a file: name one with --output")
	}
	signing, err := signingFlags{Key: c.SigningKey}.signing(in)
	return &signing.Signer, err
}

func (c auditCmd) report(in *invocation) (*audit.Report, error) {
	repo, err := tree.Find(".")
	if err != nil {
		return nil, err
	}
	in.awaitRecords()
	trusted, err := c.options(in)
	if err != nil {
		return nil, err
	}
	options := audit.Options{
		Repo: repo, Range: c.Range, Since: c.Since, Until: c.Until, Bundles: c.Bundles, Policies: c.Policy, NoRecords: c.NoRecords,
		Trust: trusted.Trust, Approvers: trusted.Approvers, OwnKey: c.empty(),
	}
	if options.OwnKey {
		personal, err := sign.OwnTrust(in.ctx, own.Key{})
		if err != nil {
			return nil, err
		}
		options.Trust.Keys = personal.Keys
	}
	return audit.Run(in.ctx, options)
}

func (c auditCmd) render(out *term.Stream, report *audit.Report) error {
	switch c.Format {
	case "json":
		return out.JSON(report)
	case "csv":
		return report.WriteCSV(out)
	case "html":
		return report.WriteHTML(out)
	}
	out.Audit(report)
	return nil
}

// save signs before it writes, so that a report never lies beside the signature of an earlier one for want of a new one.
func (c auditCmd) save(in *invocation, report *audit.Report, signer *sign.Signer) error {
	var content bytes.Buffer
	if err := c.render(&term.Stream{Writer: &content}, report); err != nil {
		return err
	}
	files := map[string][]byte{c.Output: content.Bytes()}
	if signer != nil {
		statement, err := report.Statement(filepath.Base(c.Output), content.Bytes())
		if err != nil {
			return err
		}
		if files[c.Output+signatureSuffix], err = signer.Attest(in.ctx, statement); err != nil {
			return err
		}
	}
	for _, name := range []string{c.Output, c.Output + signatureSuffix} {
		if files[name] == nil {
			continue
		}
		if err := os.WriteFile(name, files[name], 0o644); err != nil {
			return err
		}
		in.err.Printf("Wrote %s.\n", name)
	}
	return nil
}
