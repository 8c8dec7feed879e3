// Package retrieval is the check that scores ranked results against judgements.
//
// It reads the golden set from role "qrels" or "tasks", the results from role
// "run", and earlier results, if any, from role "baseline". Its measures equal
// those of "trec_eval -c".
package retrieval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Limits on input.
const (
	maxFileSize = 256 << 20
	maxCutoff   = 100_000
)

type config struct {
	Thresholds map[string]any
	Suite      string
	// Primary is the metric that a baseline is compared on.
	Primary string
	Cutoffs []int
}

// Check scores a run, and compares it with the baseline if there is one.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	c := config{Primary: "ndcg@10"}
	if err := request.Configure(&c); err != nil {
		return sdk.Report{}, err
	}
	cutoffs, err := c.cutoffs()
	if err != nil {
		return sdk.Report{}, err
	}
	goldenFile, text, err := readOne(files, "qrels or tasks", append(request.Role("qrels"), request.Role("tasks")...))
	if err != nil {
		return sdk.Report{}, err
	}
	golden, err := readGolden(goldenFile, text, c.Suite)
	if err != nil {
		return sdk.Report{}, err
	}
	candidate, err := golden.readRun(files, "run", request.Role("run"))
	if err != nil {
		return sdk.Report{}, err
	}
	scores := golden.score(candidate, cutoffs)
	findings := golden.forbiddenResults(candidate)
	report := sdk.Report{Metrics: scores.means(), Findings: first(findings, maxFindings)}
	maps.Copy(report.Metrics, golden.counts(candidate))
	report.Metrics["forbidden"] = float64(len(findings))
	report.Details = map[string]any{"golden": golden.digest, "summary": summary(report.Metrics, c.Primary)}
	if golden.suite != "" {
		report.Details["suite"] = golden.suite
	}
	if len(request.Role("baseline")) == 0 {
		return report, nil
	}
	baseline, err := golden.readRun(files, "baseline", request.Role("baseline"))
	if err == nil {
		err = golden.comparable(baseline, candidate)
	}
	if err == nil {
		report.Details["comparison"], err = compare(scores, golden.score(baseline, cutoffs), c.Primary, c.Thresholds)
	}
	return report, err
}

// cutoffs returns 5, 10 and every other K that the config names.
func (c config) cutoffs() ([]int, error) {
	cutoffs := append([]int{5, 10}, c.Cutoffs...)
	for _, metric := range append(slices.Sorted(maps.Keys(c.Thresholds)), c.Primary) {
		if _, digits, ok := strings.Cut(metric, "@"); ok {
			k, _ := strconv.Atoi(digits)
			cutoffs = append(cutoffs, k)
		}
	}
	slices.Sort(cutoffs)
	if cutoffs[0] < 1 || cutoffs[len(cutoffs)-1] > maxCutoff {
		return nil, fmt.Errorf("the K of a metric such as recall@K must be a whole number from 1 to %d", maxCutoff)
	}
	return slices.Compact(cutoffs), nil
}

func readOne(files fs.FS, key string, given []sdk.File) (name, text string, err error) {
	switch {
	case len(given) == 0:
		return "", "", errors.New("there is no file to read: set config." + key)
	case len(given) > 1:
		return "", "", fmt.Errorf("config.%s names both %s and %s: suites and runs are never merged, so give each its own gate", key, given[0].Path, given[1].Path)
	case given[0].Size > maxFileSize:
		return "", "", fmt.Errorf("%s is larger than %d MiB", given[0].Path, maxFileSize>>20)
	}
	data, err := given[0].ReadText(files)
	return given[0].Path, string(data), err
}

func summary(metrics map[string]float64, primary string) string {
	var parts []string
	for i, name := range []string{primary, "recall@5", "mrr", "abstention"} {
		if value, ok := metrics[name]; ok && (i == 0 || name != primary) {
			parts = append(parts, fmt.Sprintf("%s %.4f", name, value))
		}
	}
	text := fmt.Sprintf("%s over %.0f queries", cmp.Or(strings.Join(parts, ", "), "nothing scored"), metrics["queries"])
	if missing := metrics["missing"]; missing > 0 {
		text += fmt.Sprintf(" (%.0f missing from the run)", missing)
	}
	return text
}
