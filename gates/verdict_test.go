package gates

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

func TestRulesThatWereFrozenWithoutTheCheckSubjectStillGiveAVerdict(t *testing.T) {
	layer := policies.Builtin()
	layer.Files = maps.Clone(layer.Files)
	maps.DeleteFunc(layer.Files, func(name, _ string) bool { return strings.HasPrefix(name, "builtin/check/") })
	encoded, _ := json.Marshal(map[string]any{"version": 1, "layers": []policies.Layer{layer}})
	frozen, err := policies.Open(encoded)
	if err != nil {
		t.Fatal(err)
	}
	repo := newRepository(t, map[string]string{"a.txt": "a"})
	profile := cue.Profile{Gates: map[string]cue.Gate{"version": {Plugin: "command", Command: []string{"git", "version"}}}}
	for set, replayable := range map[*policies.Set]bool{frozen: false, policies.New(): true} {
		result, err := Check(t.Context(), repo, Rules{Profile: profile, Policies: set, Files: os.DirFS(repo.Root)}, Options{})
		if err != nil || result.Verdict != Pass || (result.Decision != nil) != replayable {
			t.Errorf("got %+v, %v; want a pass, with a decision to replay: %t", result, err, replayable)
		}
	}
}
