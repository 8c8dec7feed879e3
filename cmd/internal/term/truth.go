package term

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/gates"
)

// Truth is the result of "uah truth": each claim's standing, and whether the whole qualifies.
type Truth struct {
	Versioned
	Qualification string            `json:"qualification"`
	Tree          string            `json:"tree"`
	Claims        []engine.Standing `json:"claims"`
	Passing       int               `json:"passing"`
	Total         int               `json:"total"`
	Blocking      []string          `json:"blocking"`

	result *gates.Result
}

// NewTruth counts a check's gates. A skipped gate counts neither way.
func NewTruth(result *gates.Result, claims []engine.Standing) Truth {
	v := Truth{Qualification: "BLOCKED", Tree: result.Tree, Claims: claims, Blocking: []string{}, result: result}
	if result.Verdict == gates.Pass {
		v.Qualification = "QUALIFIED"
	}
	for _, gate := range result.Gates {
		if gate.Verdict == gates.Pass {
			v.Passing++
		} else if gate.Verdict != gates.Skipped {
			v.Blocking = append(v.Blocking, gate.Name)
		}
	}
	v.Total = v.Passing + len(v.Blocking)
	return v
}

// Print gives the table of claims, and the qualification last.
func (v Truth) Print(out *Stream) {
	v.printClaims(out)
	for _, gate := range v.result.Gates {
		if gate.Verdict == gates.Error {
			out.Printf("%s could not run: %s\n", gate.Name, strings.Join(gate.Reasons, "; "))
		}
	}
	style := Bad
	if v.result.Verdict == gates.Pass {
		style = Good
	}
	out.Printf("%s: %d of %d gates pass.", style.Of(v.Qualification), v.Passing, v.Total)
	if len(v.Blocking) > 0 {
		out.Printf(" Not passing: %s.\nnext: uah gate check", strings.Join(v.Blocking, ", "))
	}
	out.Printf("\n")
}

func (v Truth) printClaims(out *Stream) {
	width := 0
	for _, claim := range v.Claims {
		width = max(width, len(claim.ID))
	}
	for _, claim := range v.Claims {
		status, remark := Good.Of(claim.Status), claim.Missing
		if !claim.Holds {
			status, remark = Bad.Of(claim.Status), "UNPROVEN: "+claim.Why
		}
		out.Printf("%s  %-20s  %s\n", Strong.Of(fmt.Sprintf("%-*s", width, claim.ID)), status, claim.Says)
		if remark != "" {
			out.Printf("%s%s\n", strings.Repeat(" ", width+24), Faint.Of(remark))
		}
	}
	if len(v.Claims) > 0 {
		out.Printf("\n")
	}
}
