package change

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// pipelineFiles are those that tell a CI system what to run.
var pipelineFiles = cue.Globs{
	".{github,gitea,forgejo}/{workflows,actions}", ".gitlab-ci.{yml,yaml}", ".gitlab/**/*.{yml,yaml}",
	".circleci", ".buildkite", ".woodpecker", ".{woodpecker,drone,travis,cirrus}.{yml,yaml}",
	"**/Jenkinsfile", "azure-pipelines*.{yml,yaml}", ".azure-pipelines", "bitbucket-pipelines.yml",
}

// proseFiles may speak of a suppression without holding one.
var proseFiles = []string{".md", ".mdx", ".rst", ".adoc", ".txt"}

// maxLine leaves out minified and generated text, which is slow to search and which nobody annotates.
const maxLine = 1000

// suppression matches a comment or an annotation that silences a linter, a type checker or a coverage tool.
// Its first group that is not empty is the marker.
var suppression = sync.OnceValue(func() *regexp.Regexp {
	inComments := []string{
		`nolint`, `lint:(?:file-)?ignore`, `#?nosec`,
		`eslint-disable`, `oxlint-disable`, `biome-ignore`, `deno-lint-ignore`, `tslint:disable`, `stylelint-disable`,
		`@ts-(?:ignore|expect-error|nocheck)`, `\$FlowFixMe`,
		`(?:(?:ruff|flake8): *)?noqa`, `(?:type|pyright|ty): *ignore`, `pylint: *disable`, `mypy: *ignore-errors`,
		`rubocop: *(?:disable|todo)`, `shellcheck disable`, `hadolint ignore`, `swiftlint:disable`,
		`phpcs:(?:ignore|disable)`, `@phpstan-ignore`, `@psalm-suppress`,
		`NOLINT(?:NEXTLINE|BEGIN)?`, `NOSONAR`, `NOPMD`, `nosemgrep`, `checkov:skip`, `(?:tfsec|trivy):ignore`,
		`pragma: *no cover`, `(?:istanbul|c8|v8) ignore`, `LCOV_EXCL_(?:LINE|START)`,
	}
	return regexp.MustCompile(`(?://|#|/\*|--|^\s*\*)\s*(` + strings.Join(inComments, "|") + `)\b` +
		`|^\s*(#!?\[(?:allow|expect)|@Suppress(?:Warnings|Lint|FBWarnings)?|\[SuppressMessage)\(` +
		`|^\s*(#pragma (?:warning disable|(?:GCC|clang) diagnostic ignored))`)
})

func markerOf(line string) string {
	if len(line) > maxLine {
		return ""
	}
	groups := suppression().FindStringSubmatch(line)
	if groups == nil {
		return ""
	}
	return strings.TrimLeft(groups[1]+groups[2]+groups[3], "#![")
}

// Notable lists what a reviewer should be shown, because it can turn a check green without mending anything.
func (c *Change) Notable() []sdk.Finding {
	// A line that only moves, within a file or to another, adds nothing.
	removed := map[string]int{}
	for _, p := range c.Paths {
		for _, hunk := range p.hunks {
			for _, line := range hunk.Lines {
				if line.Op == gitdiff.OpDelete {
					removed[strings.TrimSpace(line.Line)]++
				}
			}
		}
	}
	var findings []sdk.Finding
	for _, p := range c.Paths {
		if pipelineFiles.Match(p.Path) || p.From != "" && pipelineFiles.Match(p.From) {
			findings = append(findings, sdk.Finding{Rule: "pipeline-changed", Path: p.Path, Message: "this file of the CI pipeline is " + p.Kind})
		}
		if slices.Contains(proseFiles, path.Ext(p.Path)) {
			continue
		}
		for _, hunk := range p.hunks {
			findings = append(findings, newSuppressions(p.Path, hunk, removed)...)
		}
	}
	return findings
}

func newSuppressions(name string, hunk *gitdiff.TextFragment, removed map[string]int) []sdk.Finding {
	// Neither does an edit to a line that had the marker already.
	had := map[string]int{}
	for _, line := range hunk.Lines {
		if line.Op == gitdiff.OpDelete && hunk.LinesAdded > 0 {
			had[markerOf(line.Line)]++
		}
	}
	var findings []sdk.Finding
	eachAdded(hunk, func(number int, text string) {
		marker, text := markerOf(text), strings.TrimSpace(text)
		switch {
		case marker == "":
		case removed[text] > 0:
			removed[text]--
			had[marker]--
		case had[marker] > 0:
			had[marker]--
		default:
			findings = append(findings, sdk.Finding{Rule: "suppression-added", Path: name, Line: number, Message: "this line silences a check, with " + marker})
		}
	})
	return findings
}
