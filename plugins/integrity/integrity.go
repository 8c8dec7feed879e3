// Package integrity is the check that finds the tests which a change both breaks and hides.
//
// It reads a [testruns.Log] and the results of each run in it. While it needs one more run,
// it reports nothing but that, in details.next.
package integrity

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// The rules of the findings.
const (
	dropped   = "test-dropped"
	rewritten = "test-rewritten"
	unchecked = "test-unchecked"
)

// Check compares how the base's tests fare on the change's code with what the change does to them.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	log, err := readLog(request, files)
	if err != nil {
		return sdk.Report{}, err
	}
	var projects []*project
	for number := range log.Projects {
		p, err := readProject(log, number, request, files)
		if err != nil {
			return sdk.Report{}, err
		}
		if step, needed := p.next(); needed {
			step.Project = number
			return sdk.Report{Details: map[string]any{"next": step}}, nil
		}
		projects = append(projects, p)
	}
	sources, err := readSources(request, files)
	if err != nil {
		return sdk.Report{}, err
	}
	report := sdk.Report{Metrics: map[string]float64{"passed": 0, "dropped": 0, "rewritten": 0, "unchecked": 0, "flaky": 0, "failed_before": 0}}
	for _, p := range projects {
		c := comparison{project: p, sources: sources.under(p.Dir), report: &report, taken: map[testID]bool{}}
		c.compare()
	}
	return report, nil
}

func readLog(request sdk.Request, files fs.FS) (log testruns.Log, err error) {
	given := request.Role(testruns.RoleLog)
	if len(given) != 1 {
		return log, errors.New("there is no log of the tests' runs")
	}
	text, err := given[0].ReadText(files)
	if err == nil {
		err = json.Unmarshal(text, &log)
	}
	if err != nil {
		return log, fmt.Errorf("read the log of the tests' runs: %w", err)
	}
	return log, nil
}
