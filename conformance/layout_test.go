package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

const module = "github.com/universal-agent-harness/uah/"

var floors = map[string]int{"conformance": 5, "cmd": 4, "engine": 3, "gates": 2, "evidence": 1, "policies": 0, "cue": 0, "plugins": -1, "internal": -2}

// Each library that shapes the product is called from one place.
var keepers = map[string]string{
	"github.com/open-policy-agent/": "policies",
	"cuelang.org/":                  "cue",
	"github.com/tetratelabs/":       "gates",
	"github.com/sigstore/":          "evidence",
}

func goList(t *testing.T, args ...string) []string {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir = harness.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func topFolder(path string) string {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
	return top
}

func TestImportsPointDownOnly(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		from := topFolder(paths[0])
		if _, ok := floors[from]; !ok {
			t.Errorf("%s is outside the layout", paths[0])
		}
		for _, path := range paths[1:] {
			if to := topFolder(path); strings.HasPrefix(path, module) && to != from && floors[to] >= floors[from] {
				t.Errorf("%s imports %s, which is not below it", paths[0], path)
			}
			for library, keeper := range keepers {
				if strings.HasPrefix(path, library) && !slices.Contains([]string{keeper, "conformance"}, from) {
					t.Errorf("%s imports %s, which only %s may", paths[0], path, keeper)
				}
			}
		}
	}
}

// rooms lists the engine's packages from the top down.
var rooms = []string{"command", "call", "records", "session", "cycle", "undo", "proof", "memory", "launches", "proxy", "plan", "approval", "rules", "fleet", "assets", "effects", "home"}

func roomOf(path string) (name string, inEngine bool) {
	below, inEngine := strings.CutPrefix(path, module+"engine/internal/")
	name, _, _ = strings.Cut(below, "/")
	return name, inEngine
}

func TestTheEnginesRoomsImportDownOnly(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./engine/internal/...") {
		paths := strings.Fields(line)
		from, _ := roomOf(paths[0])
		if !slices.Contains(rooms, from) {
			t.Errorf("%s has no place among the rooms", paths[0])
		}
		for _, path := range paths[1:] {
			if to, ok := roomOf(path); ok && slices.Index(rooms, to) < slices.Index(rooms, from) {
				t.Errorf("%s imports %s, which is above it", paths[0], path)
			}
		}
	}
}
