package report

import (
	"fmt"
	"io"
	"strings"
)

// maxAnnotations is as many of each level as GitHub shows for one step.
const maxAnnotations = 10

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (r *Result) writeGitHub(w io.Writer) error {
	var b strings.Builder
	counts := map[string]int{}
	annotate := func(level, gate string, f Finding) {
		if counts[level]++; counts[level] > maxAnnotations {
			return
		}
		properties, message := "", f.Message
		switch {
		case !inRepository(f.Path) || f.Commit != "":
			message = strings.TrimPrefix(f.Place()+": ", ": ") + message
		case f.Line > 0:
			properties = fmt.Sprintf("file=%s,line=%d,", property(f.Path), f.Line)
		default:
			properties = fmt.Sprintf("file=%s,", property(f.Path))
		}
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", level, properties, property("uah "+gate+": "+f.Rule), messageEscaper.Replace(visible(message, "\n")))
	}
	worded := func(level, gate string, reasons []string) {
		for _, reason := range reasons {
			var f Finding
			f.Rule, f.Message, _ = strings.Cut(reason, ": ")
			annotate(level, gate, f)
		}
	}
	for _, gate := range r.Gates {
		if gate.Verdict < Pass {
			worded("error", gate.Name, gate.OtherReasons())
		}
		worded("warning", gate.Name, gate.Warnings)
		for _, f := range gate.Notes() {
			annotate("notice", gate.Name, f)
		}
	}
	// Taking turns keeps one gate's many findings from hiding another's few.
	failing := make([][]Finding, len(r.Gates))
	for i, gate := range r.Gates {
		failing[i] = gate.Having(Failing)
	}
	for turn := range maxAnnotations {
		for i, gate := range r.Gates {
			if turn < len(failing[i]) {
				annotate("error", gate.Name, failing[i][turn])
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func property(text string) string { return propertyEscaper.Replace(visible(text, "")) }
