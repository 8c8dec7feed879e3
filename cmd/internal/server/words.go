package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/policies"
)

// maxReasons keeps a refusal from flooding the model. The journal has them all.
const maxReasons = 5

// Objection words why a call may not go ahead, for an agent with no prompt of its own. It is empty if it may.
func Objection(v engine.Verdict, err error) string {
	switch {
	case err != nil:
		return "uah: blocked, because the call could not be checked: " + withFix(err).Error()
	case v.Outcome == policies.Allow:
		return ""
	}
	return wordCall(v).Text
}

// wordCall puts a verdict into words, for the agent and for the person whom it may ask.
func wordCall(v engine.Verdict) runtimes.Answer {
	var a runtimes.Answer
	switch {
	case v.Outcome == policies.Allow:
		a = wordAllowed(v.Decision)
	case v.Outcome == policies.Ask && v.Prompt:
		a = word(runtimes.Ask, "uah: needs a person's approval", v.Ask)
		a.Text += "\nWith nobody at this prompt, a person can run: uah approve " + v.Request
	case v.Outcome == policies.Ask:
		a = word(runtimes.Deny, "uah: needs a person's approval", v.Ask)
		a.Text += "\nnext: ask a person to run: uah approve " + v.Request + "\nThen make exactly the same call again."
	default:
		a = word(runtimes.Deny, "uah: refused", v.Deny)
	}
	a.Request = v.Request
	return a
}

func wordAllowed(d policies.Decision) runtimes.Answer {
	var detail struct {
		Observed   bool `json:"observed"`
		SkipPrompt bool `json:"skip_prompt"`
	}
	_ = json.Unmarshal(d.Detail, &detail) // a paused call has none
	switch {
	case detail.Observed: // a trial must not steer the agent
		return runtimes.Answer{Verdict: runtimes.Pass}
	case detail.SkipPrompt && len(d.Ask)+len(d.Warn) == 0:
		return runtimes.Answer{Verdict: runtimes.Approve, Text: "uah: the profile allows this without a prompt"}
	}
	return word(runtimes.Pass, "uah: warning", d.Warn)
}

func wordStop(d policies.Decision) runtimes.Answer {
	if d.Outcome == policies.Allow {
		return runtimes.Answer{Verdict: runtimes.Pass}
	}
	return word(runtimes.Deny, "uah: not done yet", slices.Concat(d.Deny, d.Ask))
}

func word(verdict runtimes.Verdict, lead string, reasons []policies.Reason) runtimes.Answer {
	a := runtimes.Answer{Verdict: verdict}
	var lines, next []string
	for i, reason := range reasons {
		if !slices.Contains(a.Rules, reason.Rule) {
			a.Rules = append(a.Rules, reason.Rule)
		}
		if i >= maxReasons {
			continue
		}
		lines = append(lines, term.Printable(fmt.Sprintf("%s: %s (%s)", lead, reason.Message, ruleOf(reason))))
		if step := term.Printable("next: " + reason.Next); reason.Next != "" && !slices.Contains(next, step) {
			next = append(next, step)
		}
	}
	if more := len(reasons) - maxReasons; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	a.Text = strings.Join(append(lines, next...), "\n")
	return a
}

func ruleOf(reason policies.Reason) string {
	rule := strings.TrimSpace(reason.Layer + " rule " + reason.Rule)
	if reason.Level > 0 {
		return fmt.Sprintf("%s, level %d", rule, reason.Level)
	}
	return rule
}

// withFix adds the way out to an error that names none.
func withFix(err error) error {
	text := err.Error()
	if strings.Contains(text, "\nnext: ") {
		return err
	}
	var fix string
	if errors.Is(err, journal.ErrUnavailable) || strings.Contains(text, paths.State) {
		fix = "a person must free disk space, or make " + paths.State + "/ writable; if the journal is damaged: uah log recover"
	} else if strings.Contains(text, ".uah/") {
		fix = "a person must mend that file; these show each fault: uah goal check, uah profile show, uah policy lint"
	}
	return fmt.Errorf("%w\nnext: %s", err, cmp.Or(fix, "a person can look for the fault with: uah doctor"))
}
