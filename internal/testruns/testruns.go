// Package testruns is what the gates and the integrity check say to each other. The check reads the runs
// so far and asks for the next, until it has seen enough. A job that may run nothing reads the same log.
package testruns

import "strconv"

// The roles of the files that the check is given, beside each run's "reports", "stdout" and "stderr".
const (
	// RoleLog is the [Log], as JSON.
	RoleLog = "run"
	// RoleBefore and RoleAfter are the changed test files, as the base and the change have them.
	RoleBefore = "before"
	RoleAfter  = "after"
)

// Kind says whose tests run on whose code.
type Kind string

// The kinds of run.
const (
	// Mixed is the base's tests on the change's code.
	Mixed  Kind = "mixed"
	Base   Kind = "base"
	Change Kind = "change"
)

// Log is every run of one check.
type Log struct {
	// Root is where the scratch copy was.
	Root     string    `json:"root"`
	Projects []Project `json:"projects"`
}

// Project is one test command of the base.
type Project struct {
	Dir string `json:"dir"`
	// Edited is false if the change touches only the runner's settings, and no test or data.
	Edited bool `json:"edited"`
	// Trimmed is set once code that could not be built has been left out of the base's tests, and Stuck once no more can be.
	Trimmed bool   `json:"trimmed"`
	Stuck   bool   `json:"stuck"`
	Runs    []Step `json:"runs"`
}

// Step is one run, as the check asks for it.
type Step struct {
	Project int  `json:"project"`
	Kind    Kind `json:"kind"`
	// Only names the tests that a repeat is for. A runner may run more.
	Only []string `json:"only,omitempty"`
	// Skip names Go tests that ended their whole package's run.
	Skip []string `json:"skip,omitempty"`
	// Troubles kept the last run from building or loading some tests.
	Troubles []Trouble `json:"troubles,omitempty"`
}

// Trouble is what a compiler or runner said about code that is gone. File is set if it named one apart from the text.
type Trouble struct {
	File string `json:"file,omitempty"`
	Text string `json:"text"`
}

// Name is the path under which the check is given each file of a run.
func Name(project, run int) string {
	return "(run " + strconv.Itoa(project) + "." + strconv.Itoa(run) + ")"
}
