// Package claims reads a project's docs for what they assert: figures that cite a
// metric, statuses that cite a claim, and phrases that need proof.
package claims

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// known is what the host has established, which it adds to the gate's config.
type known struct {
	Forbidden []string
	Claims    map[string]struct{ Status string }
	// Results holds each gate's metrics for the present code.
	Results map[string]struct{ Metrics map[string]float64 }
}

// Check gives one finding for each assertion, true or not.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	var facts known
	if err := request.Configure(&facts); err != nil {
		return sdk.Report{}, err
	}
	report := sdk.Report{Metrics: map[string]float64{"docs": float64(len(request.Role("docs"))), "claims": float64(len(facts.Claims))}}
	for _, file := range request.Role("docs") {
		text, err := file.ReadText(files)
		if err != nil {
			return sdk.Report{}, err
		}
		page := withoutCode(string(text), strings.HasSuffix(file.Path, ".rst"))
		for _, finding := range append(facts.citations(page), phrases(page, facts.Forbidden)...) {
			finding.Path = file.Path
			report.Findings = append(report.Findings, finding)
		}
	}
	return report, nil
}

// citations reads "0.71 <!-- metric: holdout recall@5 -->" and "operational <!-- claim: search -->".
func (k known) citations(page string) (findings []sdk.Finding) {
	for i, line := range strings.Split(page, "\n") {
		for {
			before, rest, opened := strings.Cut(line, "<!--")
			comment, after, closed := strings.Cut(rest, "-->")
			if line = after; !opened || !closed {
				break
			}
			kind, subject, _ := strings.Cut(strings.TrimSpace(comment), ":")
			var finding sdk.Finding
			switch strings.ToLower(kind) {
			case "metric":
				finding = k.figure(before, strings.Fields(subject))
			case "claim":
				finding = k.status(before, strings.TrimSpace(subject))
			default:
				continue
			}
			finding.Line = i + 1
			findings = append(findings, finding)
		}
	}
	return findings
}

func assertion(rule string, agrees bool, format string, args ...any) sdk.Finding {
	return sdk.Finding{Rule: rule, Message: fmt.Sprintf(format, args...), Facts: map[string]any{"agrees": agrees}}
}

func (k known) figure(before string, cited []string) sdk.Finding {
	written, percent := lastNumber(before)
	value, err := strconv.ParseFloat(strings.ReplaceAll(written, ",", ""), 64)
	if err != nil || len(cited) != 2 {
		return assertion("wrong-figure", false, "a citation is a number, then <!-- metric: GATE METRIC -->")
	}
	measured, ok := k.Results[cited[0]].Metrics[cited[1]]
	if !ok {
		return assertion("wrong-figure", false, "%s cites %s of gate %s, which has not been measured for this code", written, cited[1], cited[0])
	}
	// Coverage is a percentage already; other shares run from 0 to 1.
	if percent && cited[1] != "coverage" {
		measured *= 100
	}
	_, decimals, _ := strings.Cut(written, ".")
	agrees := math.Abs(value-measured) <= 0.5*math.Pow10(-len(decimals))+1e-9
	return assertion("wrong-figure", agrees, "the docs say %s, and %s of gate %s is %.*f", written, cited[1], cited[0], len(decimals), measured)
}

// lastNumber finds the number nearest the end of text. Digits inside a word, as in "p99" or "recall@5", are not one.
func lastNumber(text string) (number string, percent bool) {
	words := strings.Fields(strings.NewReplacer("|", " ", "*", " ", "_", " ", "(", " ", ")", " ").Replace(text))
	for i, word := range slices.Backward(words) {
		word = strings.TrimLeft(word, "~≈+$€£")
		end := strings.IndexFunc(word+" ", func(r rune) bool { return !strings.ContainsRune("-0123456789.,", r) })
		if number = strings.TrimRight(word[:end], ".,-"); strings.ContainsAny(number, "0123456789") {
			return number, strings.HasPrefix(word[end:]+strings.Join(words[i+1:], ""), "%")
		}
	}
	return "", false
}

func (k known) status(before, id string) sdk.Finding {
	claim, ok := k.Claims[id]
	if !ok {
		return assertion("wrong-status", false, "the register has no claim %q", id)
	}
	cells := strings.Split(strings.TrimRight(strings.ToLower(before), " *_|."), "|")
	sentence := cells[len(cells)-1]
	lead, agrees := strings.CutSuffix(sentence, claim.Status)
	return assertion("wrong-status", agrees && !negated(words(lead)), "the register says that %s is %s, and the docs do not", id, claim.Status)
}
