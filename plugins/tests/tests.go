// Package tests is the check that counts test results and coverage.
//
// It reads the files with roles "reports" and "coverage", whose formats it
// recognises by content. Where the gate names no reports, it reads what the
// command printed, with roles "stdout" and "stderr". A file with the role "paths"
// lists the repository's files, to tell which of them a coverage report means.
package tests

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/results"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/tests/internal/coverage"
)

// maxReportSize is the largest report that is read, in bytes.
const maxReportSize = 256 << 20

// measurement is the sum of a gate's reports.
type measurement struct {
	request sdk.Request
	files   fs.FS

	passed, failed, skipped, flaky, unlisted int

	formats  []string
	findings []sdk.Finding
	coverage *coverage.Tally
	claimed  claimed
}

// Check counts passed, failed and skipped tests and covered lines, and gives a finding for each failure.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	m := measurement{request: request, files: files}
	if err := errors.Join(m.readResults(), m.readCoverage()); err != nil {
		return sdk.Report{}, err
	}
	report := m.report()
	err := m.addChangeCoverage(&report)
	return report, err
}

func (m *measurement) readResults() error {
	var config struct {
		Reports any
		Claimed []string
	}
	if err := m.request.Configure(&config); err != nil {
		return err
	}
	m.claimed = claimed{names: config.Claimed, passed: map[string]bool{}}
	read := results.Read
	if len(config.Claimed) > 0 {
		read = results.List
	}
	reports := m.request.Role("reports")
	if len(reports) == 0 {
		if list, isList := config.Reports.([]any); config.Reports == nil || isList && len(list) == 0 {
			return m.readOutput()
		}
		return m.noReport("the command wrote no test report", "check that config.reports names the file that the command writes")
	}
	for _, file := range reports {
		text, err := m.text(file)
		if err != nil {
			return err
		}
		run, err := read(text)
		switch {
		case strings.TrimSpace(text) == "":
			return fmt.Errorf("%s: the report is empty", file.Path)
		case errors.Is(err, results.ErrUnknownFormat):
			return fmt.Errorf("%s: %w", file.Path, err)
		case err != nil:
			return fmt.Errorf("%s:%w", file.Path, err)
		}
		m.add(run)
	}
	return nil
}

func (m *measurement) readOutput() error {
	stdout, err := m.captured("stdout")
	if err != nil {
		return err
	}
	stderr, err := m.captured("stderr")
	if err != nil {
		return err
	}
	read := results.ReadOutput
	if len(m.claimed.names) > 0 {
		read = results.ListOutput
	}
	run, err := read(stdout, stderr)
	if errors.Is(err, results.ErrUnknownFormat) {
		return m.noReport("the command gave no test results that can be read",
			`have it write JUnit XML and name the file in config.reports, or use plugin: "command" to go by its exit code alone`)
	}
	if err != nil {
		return fmt.Errorf("the command's output, line %w", err)
	}
	m.add(run)
	return nil
}

func (m *measurement) readCoverage() error {
	for _, file := range m.request.Role("coverage") {
		text, err := m.text(file)
		if err != nil {
			return err
		}
		if m.coverage == nil {
			paths, err := m.captured("paths")
			if err != nil {
				return err
			}
			m.coverage = &coverage.Tally{Repository: coverage.NewRepository(m.request.Root, m.request.Dir, paths)}
		}
		format, err := m.coverage.Add(file.Path, text)
		if err != nil {
			return fmt.Errorf("%s:%w", file.Path, err)
		}
		m.formats = append(m.formats, format+" coverage")
	}
	return nil
}

func (m *measurement) add(run results.Run) {
	m.claimed.note(run.Cases)
	m.passed += run.Passed
	m.failed += run.Failed
	m.skipped += run.Skipped
	m.flaky += run.Flaky
	m.formats = append(m.formats, run.Formats...)
	listed := run.Failures[:min(len(run.Failures), results.MaxFailures-len(m.findings))]
	m.unlisted += run.Unlisted + len(run.Failures) - len(listed)
	for _, failure := range listed {
		m.findings = append(m.findings, finding(failure, m.request))
	}
}

func (m *measurement) report() sdk.Report {
	metrics := map[string]float64{
		"passed": float64(m.passed), "failed": float64(m.failed), "skipped": float64(m.skipped), "flaky": float64(m.flaky),
	}
	summary := []string{fmt.Sprintf("%d passed", m.passed)}
	for _, name := range []string{"failed", "skipped", "flaky"} {
		if n := metrics[name]; n > 0 {
			summary = append(summary, fmt.Sprintf("%.0f %s", n, name))
		}
	}
	if m.coverage != nil {
		covered, total := m.coverage.Count()
		metrics["lines_covered"], metrics["lines_total"] = float64(covered), float64(total)
		if total > 0 {
			metrics["coverage"] = percentage(covered, total)
			summary = append(summary, fmt.Sprintf("%v%% covered", metrics["coverage"]))
		}
	}
	slices.Sort(m.formats)
	details := map[string]any{"summary": strings.Join(summary, ", "), "formats": append([]string{}, slices.Compact(m.formats)...)}
	if m.unlisted > 0 {
		details["unlisted"] = m.unlisted
	}
	if len(m.claimed.names) > 0 {
		details["claimed"] = m.claimed.passed
	}
	return sdk.Report{Metrics: metrics, Findings: m.findings, Details: details}
}

func (m *measurement) text(file sdk.File) (string, error) {
	if file.Size > maxReportSize {
		return "", fmt.Errorf("%s is larger than %d MiB: split it into several reports", file.Path, maxReportSize>>20)
	}
	data, err := file.ReadText(m.files)
	return string(data), err
}

func (m *measurement) captured(role string) (string, error) {
	if files := m.request.Role(role); len(files) > 0 {
		return m.text(files[0])
	}
	return "", nil
}
