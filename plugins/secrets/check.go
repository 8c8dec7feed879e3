package secrets

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets/internal/detect"
)

// Rules of the findings that are not secrets. A secret's rule is its kind.
const (
	ruleUnreadable = "unreadable"
	ruleNotScanned = "not-scanned"
	ruleNewAllow   = "new-inline-allow"
)

// Check scans the files with the role "source". It leaves out the findings that
// a "baseline" file lists. A "base" file is a source as it was before the change
// under review, and shows which inline allows and which secrets in history are new.
// A "history" file says that the sources with a commit are those of the whole history.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	baseline, err := readBaselines(request.Role("baseline"), files)
	if err != nil {
		return sdk.Report{}, err
	}
	sources, files, err := withListed(request, files)
	if err != nil {
		return sdk.Report{}, err
	}
	c := check{
		scanner:      scanner{files: files},
		baseline:     baseline,
		wholeHistory: len(request.Role("history")) > 0,
		metrics:      map[string]float64{"files": 0, "bytes": 0, "secrets": 0, "allowed": 0, "baselined": 0, "not_scanned": 0},
	}
	for _, v := range versionsByPath(sources) {
		c.path(v)
	}
	return sdk.Report{
		Metrics:  c.metrics,
		Findings: c.findings,
		Details:  map[string]any{"summary": Summary(c.metrics), "binary": append([]string{}, c.binary...)},
	}, nil
}

// Summary puts the check's metrics in one line. Metrics of runs over separate files may be added up first.
func Summary(metrics map[string]float64) string {
	parts := []string{count(metrics["secrets"], "secret") + " in " + count(metrics["files"], "file")}
	if metrics["commits"] > 0 {
		parts[0] += ", " + count(metrics["earlier_versions"], "earlier version") + " and " + count(metrics["commits"], "commit message")
	}
	for _, name := range []string{"allowed", "baselined", "excluded", "not_scanned"} {
		if metrics[name] > 0 {
			parts = append(parts, fmt.Sprintf("%.0f %s", metrics[name], strings.ReplaceAll(name, "_", " ")))
		}
	}
	return strings.Join(parts, ", ")
}

func count(n float64, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%.0f %ss", n, noun)
}

// versions holds the forms that one path has had.
type versions struct {
	base, current, history []sdk.File
}

func versionsByPath(files []sdk.File) []versions {
	all := make([]versions, 0, len(files))
	index := make(map[string]int, len(files))
	for _, f := range files {
		i, ok := index[f.Path]
		if !ok {
			i, index[f.Path], all = len(all), len(all), append(all, versions{})
		}
		switch v := &all[i]; {
		case f.Role == "base":
			v.base = append(v.base, f)
		case f.Role == "source" && f.Commit == "":
			v.current = append(v.current, f)
		case f.Role == "source":
			v.history = append(v.history, f)
		}
	}
	return all
}

type check struct {
	scanner
	baseline     map[string]bool
	wholeHistory bool
	metrics      map[string]float64
	findings     []sdk.Finding
	binary       []string
}

// path reports each secret where it is now or, failing that, in one commit that had it.
func (c *check) path(v versions) {
	known, allowedBefore := map[string]bool{}, map[string]bool{}
	for _, f := range v.base {
		// An unreadable base only makes more things count as new.
		before, _ := c.scan(f, nil)
		for _, s := range before.secrets {
			known[s.fingerprint] = true
			allowedBefore[s.fingerprint] = allowedBefore[s.fingerprint] || s.allowed
		}
	}
	for _, f := range v.current {
		for _, s := range c.measure(f, nil) {
			known[s.fingerprint] = true
			c.report(f, s, len(v.base) > 0 && !allowedBefore[s.fingerprint])
		}
	}
	var earlier detect.Versions
	for _, f := range v.history {
		if c.wholeHistory && isPartOfCommit(f) {
			c.metrics["commits"]++
		} else if c.wholeHistory {
			c.metrics["earlier_versions"]++
		}
		for _, s := range c.measure(f, &earlier) {
			if !known[s.fingerprint] {
				known[s.fingerprint] = true
				c.report(f, s, true)
			}
		}
	}
}

// measure scans a file, and accounts for whatever part of it could not be seen.
func (c *check) measure(f sdk.File, earlier *detect.Versions) []secret {
	result, err := c.scan(f, earlier)
	switch {
	case err != nil:
		c.notScanned(f, ruleUnreadable, "could not be read, so it was not scanned: "+err.Error())
	case result.gap != "":
		c.notScanned(f, ruleNotScanned, "a part of this "+result.packing+" was not scanned: "+result.gap)
	case result.packing != "" && !canUnpack(result.packing):
		c.notScanned(f, ruleNotScanned, "the contents of this "+result.packing+" were not scanned")
	case f.Commit == "":
		c.metrics["files"]++
		if result.binary {
			c.binary = append(c.binary, f.Path)
		}
	}
	c.metrics["bytes"] += float64(result.bytes)
	return result.secrets
}

func (c *check) notScanned(f sdk.File, rule, message string) {
	c.metrics["not_scanned"]++
	c.findings = append(c.findings, sdk.Finding{Rule: rule, Path: f.Path, Commit: f.Commit, Message: message})
}

func (c *check) report(f sdk.File, s secret, allowIsNew bool) {
	finding := sdk.Finding{Rule: s.kind, Path: f.Path, Line: s.line, Commit: f.Commit, Fingerprint: s.fingerprint}
	if s.packed {
		finding.Line = 0 // The archive itself has no such line.
	}
	switch {
	case s.allowed:
		c.metrics["allowed"]++
		if !allowIsNew {
			return
		}
		finding.Rule, finding.Message = ruleNewAllow, "this change adds an inline allow for a secret ("+s.kind+")"
	case c.baseline[s.fingerprint]:
		c.metrics["baselined"]++
		return
	default:
		c.metrics["secrets"]++
		finding.Message, finding.Facts = c.describe(f, s)
	}
	c.findings = append(c.findings, finding)
}

// isPartOfCommit accepts a path in brackets, which stands for a part of the commit itself, such as its message.
func isPartOfCommit(f sdk.File) bool {
	return strings.HasPrefix(f.Path, "(") && strings.HasSuffix(f.Path, ")")
}

func (c *check) describe(f sdk.File, s secret) (string, map[string]any) {
	var place string
	switch {
	case s.member != "":
		place = fmt.Sprintf("in its member %s, on line %d", s.member, s.line)
	case s.packed:
		place = fmt.Sprintf("in its unpacked text, on line %d", s.line)
	}
	message := "a secret is written " + cmp.Or(place, "here")
	if f.Commit != "" && !isPartOfCommit(f) {
		message = strings.TrimSuffix("a secret is gone from the file but still in history, "+place, ", ")
	}
	if s.encoding != "" {
		message += ", wrapped in " + s.encoding
	}
	facts := map[string]any{"secret": true, "fix": c.fix(f)}
	if name := group(f.Path); name != "" {
		facts["group"] = name
	}
	return message, facts
}

func (c *check) fix(f sdk.File) string {
	switch {
	case c.wholeHistory:
		return "revoke each one that is real, since every clone has it; then accept them all with: uah gate check secrets --history --write-baseline"
	case f.Commit != "":
		return "revoke it, then take it out of the branch's commits with git rebase -i"
	case isIllustrative(f.Path):
		return "if those in tests and docs are harmless, add a comment \"uah:allow\" to each line, or accept all at once with: uah gate check --write-baseline"
	}
	return "revoke and remove it; if it is harmless, add a comment \"uah:allow\" to the line, or accept all with: uah gate check --write-baseline"
}
