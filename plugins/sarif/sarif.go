// Package sarif is the check that turns a scanner's SARIF 2.1.0 output into findings.
//
// It reads the files with role "reports", or else "stdout", and leaves out the
// results that the files with role "baseline" already hold.
package sarif

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Limits on the size in bytes of a report and of a rule's help, and on the findings listed. All results are counted.
const (
	maxReportSize = 128 << 20
	maxHelp       = 8 << 10
	maxFindings   = 500
)

// Check counts new results by severity and gives a finding for each, the most severe first.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	var config struct {
		Reports      any
		Suppressions string
		OnlyAdded    bool `json:"only_added"`
	}
	if err := request.Configure(&config); err != nil {
		return sdk.Report{}, err
	}
	reports := request.Role("reports")
	if config.Reports == nil && len(reports) == 0 {
		reports = request.Role("stdout")
	}
	if len(reports) == 0 {
		return sdk.Report{}, errors.New("there is no SARIF report: check that config.reports names the file that the scanner writes")
	}
	alerts, tools, err := read(reports, request, files)
	if err != nil {
		return sdk.Report{}, err
	}
	earlier, _, err := read(request.Role("baseline"), request, files)
	if err != nil {
		return sdk.Report{}, err
	}
	fresh := without(earlier, alerts)
	for i := range fresh {
		fresh[i].suppressed = fresh[i].suppressed && config.Suppressions != "ignore"
	}
	limit := maxFindings
	if config.OnlyAdded {
		limit = len(fresh) // Only the host can tell which of them the change added.
	}
	return report(fresh, len(alerts), tools, limit), nil
}

func read(reports []sdk.File, request sdk.Request, files fs.FS) (alerts []alert, tools []string, err error) {
	for _, file := range reports {
		runs, err := readRuns(file, files)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range runs {
			if err := r.complete(); err != nil {
				return nil, nil, fmt.Errorf("%s: %s %w", file.Path, cmp.Or(r.Tool.Driver.Name, "the scanner"), err)
			}
			alerts, tools = append(alerts, r.alerts(request)...), append(tools, r.Tool.Driver.Name)
		}
	}
	slices.Sort(tools)
	return alerts, slices.Compact(tools), nil
}

func readRuns(file sdk.File, files fs.FS) ([]run, error) {
	if file.Size > maxReportSize {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it into several reports", file.Path, maxReportSize>>20)
	}
	data, err := file.ReadText(files)
	if err != nil {
		return nil, err
	}
	if file.Role == "stdout" {
		// Package managers print a banner before the document, and some scanners a summary after it.
		data = data[max(bytes.Index(append([]byte("\n"), data...), []byte("\n{")), 0):]
		if end := bytes.Index(data, []byte("\n}\n")); end >= 0 && !bytes.Contains(data[end:], []byte(`"runs"`)) {
			data = data[:end+2]
		}
	}
	var l log
	err = jsontext.Decode(data, &l)
	switch {
	case l.Version != "" && l.Version != "2.1.0":
		return nil, fmt.Errorf("%s has version %.20q, and this uah reads SARIF 2.1.0", file.Path, l.Version)
	case err != nil:
		return nil, fmt.Errorf("%s:%w", file.Path, err)
	case l.Version == "":
		return nil, fmt.Errorf(`%s is not SARIF: it has no "version"`, file.Path)
	case len(l.Runs) == 0:
		return nil, fmt.Errorf("%s records no run of any scanner", file.Path)
	}
	return l.Runs, nil
}

// complete says why a run's results cannot be all that there is to find.
func (r *run) complete() error {
	for _, invoked := range r.Invocations {
		for _, n := range slices.Concat(invoked.ToolExecutionNotifications, invoked.ToolConfigurationNotifications) {
			if n.Level == "error" {
				return fmt.Errorf("reports an error, so its results are incomplete: %s", quote.Text(r.text(n.Message, rule{})))
			}
		}
		if invoked.ExecutionSuccessful != nil && !*invoked.ExecutionSuccessful {
			return errors.New("says that its run did not succeed")
		}
	}
	if len(r.ExternalPropertyFileReferences.Results) > 0 {
		return errors.New("keeps results in external property files, which are not read: merge them into the report")
	}
	if r.Results == nil {
		return errors.New(`gave no "results", not even an empty list, so it did not scan`)
	}
	return nil
}

// without drops one alert for each that the baseline holds, so that a second copy of an old problem is new.
func without(baseline, alerts []alert) []alert {
	known := map[string]map[string]int{}
	for _, a := range baseline {
		if known[a.identity] == nil {
			known[a.identity] = map[string]int{}
		}
		// A suppression that has been removed no longer excuses its result.
		if !a.suppressed {
			known[a.identity][a.path]++
		}
	}
	return slices.DeleteFunc(slices.Clone(alerts), func(a alert) bool {
		return !a.suppressed && take(known[a.identity], a.path) || a.unchanged
	})
}

// take uses up one entry for a file. A baseline from another machine may have absolute paths.
func take(paths map[string]int, file string) bool {
	match := file
	if paths[file] == 0 {
		for known, left := range paths {
			if left > 0 && quote.IsAbsolute(known) && strings.HasSuffix(known, "/"+file) && (match == file || len(known) < len(match)) {
				match = known
			}
		}
	}
	if paths[match] == 0 {
		return false
	}
	paths[match]--
	return true
}

func report(fresh []alert, total int, tools []string, limit int) sdk.Report {
	metrics := map[string]float64{"results": float64(total), "baselined": float64(total - len(fresh)), "suppressed": 0}
	kinds := append(severities[:], "suppressed")
	byKind := map[string][]alert{}
	for _, a := range fresh {
		kind := a.severity
		if a.suppressed {
			kind = "suppressed"
		}
		byKind[kind] = append(byKind[kind], a)
	}
	var findings []sdk.Finding
	rules := map[string]any{}
	for _, kind := range kinds {
		metrics[kind] = float64(len(byKind[kind]))
		for _, a := range byKind[kind][:min(len(byKind[kind]), limit-len(findings))] {
			findings = append(findings, a.finding())
			if help := a.descriptor.help(); len(help) > 0 {
				rules[a.rule] = help
			}
		}
	}
	var counts []string
	for _, kind := range append(kinds, "baselined") {
		if metrics[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%.0f %s", metrics[kind], kind))
		}
	}
	summary := cmp.Or(strings.Join(counts, ", "), "no results") + " from " + cmp.Or(strings.Join(tools, ", "), "the scanner")
	details := map[string]any{"summary": summary, "tools": tools}
	if len(rules) > 0 {
		details["rules"] = rules
	}
	return sdk.Report{Metrics: metrics, Findings: findings, Details: details}
}
