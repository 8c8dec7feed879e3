package install

import (
	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/cmd/internal/notify"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/consent"
)

// checkNotify gives each destination a line. A fault is only a warning, since calls are judged all the same.
func checkNotify(w *engine.Worktree) (checks []Check) {
	all, err := notify.Destinations(w)
	if _, broken := w.Profile(); err != nil && (broken == nil || broken.Error() != err.Error()) { // the profile's faults are under contracts
		checks = append(checks, outcome(err, "", "mend the file"))
	}
	for _, d := range all {
		if d.Unagreed() {
			continue // [checkAgreements] names it
		}
		detail, err := d.Health()
		check := outcome(err, detail, "uah notify test "+d.Name)
		check.Detail = d.String() + ", to " + d.To + ": " + check.Detail
		checks = append(checks, check)
	}
	for i := range checks {
		if checks[i].Status == Failed {
			checks[i].Status = Warning
		}
	}
	if len(all) == 0 && err == nil {
		checks = []Check{{Status: OK, Detail: "no destination is set, so nobody is told of a waiting approval"}}
	}
	return named("notify", checks...)
}

// checkAgreements names each setting that waits for the user's agreement.
func checkAgreements(w *engine.Worktree) (checks []Check) {
	settings, _ := agreements.Of(w) // a broken profile is reported under contracts
	why := map[consent.Status]string{consent.Unagreed: " is not agreed to", consent.Changed: " has changed since you agreed to it"}
	for _, setting := range settings {
		if setting.Status != consent.Agreed {
			checks = append(checks, Check{"agree", Warning, setting.Field + why[setting.Status] + ": it would " + setting.Does, "uah agree"})
		}
	}
	return checks
}
