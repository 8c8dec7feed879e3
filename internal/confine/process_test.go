package confine

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheTierThatIsAvailableRunsACommand(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for _, tier := range []Tier{None, Available()} {
		var out strings.Builder
		cmd := exec.Command("git", "--no-such-flag")
		cmd.Stderr = &out
		p, err := Start(cmd, Plan{}, tier)
		if err != nil {
			t.Fatal(err)
		}
		if result, err := p.Wait(); err != nil || result.Code != 129 || !strings.Contains(out.String(), "--no-such-flag") {
			t.Errorf("at tier %s: got %+v, %v, %q", tier, result, err, &out)
		}
	}
}

func TestNoTierRunsNothing(t *testing.T) {
	cmd := exec.Command("git", "version")
	if _, err := Start(cmd, Plan{}, ""); err == nil || cmd.Process != nil {
		t.Errorf("the command started: %v", err)
	}
}
