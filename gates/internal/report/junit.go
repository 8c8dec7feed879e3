package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes each gate a test case.
func (r *Result) writeJUnit(w io.Writer) error {
	var suites junitSuites
	suites.Name = "uah"
	for _, gate := range r.Gates {
		c := junitCase{Class: "uah.gate", Name: gate.Name}
		lines := gate.OtherReasons()
		for _, finding := range gate.Having(Failing) {
			lines = append(lines, finding.String())
		}
		if gate.Command != nil && gate.Command.Output != "" {
			lines = append(lines, "", gate.Command.Output)
		}
		problem := &junitProblem{cmp.Or(strings.Join(gate.Reasons, "; "), gate.Headline()), strings.Join(lines, "\n")}
		switch gate.Verdict {
		case Error:
			c.Error, suites.Errors = problem, suites.Errors+1
		case Fail:
			c.Failure, suites.Failures = problem, suites.Failures+1
		case Skipped:
			c.Skipped, suites.Skipped = problem, suites.Skipped+1
		}
		suites.Suite.Cases = append(suites.Suite.Cases, c)
	}
	if r.unexplained() {
		problem := &junitProblem{Message: strings.Join(r.Notes, " ")}
		suites.Suite.Cases, suites.Errors = append(suites.Suite.Cases, junitCase{Class: "uah", Name: "check", Error: problem}), 1
	}
	suites.Tests = len(suites.Suite.Cases)
	suites.Suite.junitCounts = suites.junitCounts
	encoded, err := xml.MarshalIndent(suites, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	}
	return err
}
