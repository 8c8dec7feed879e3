package gates

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/detect"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// planned is one gate to run: a profile's gate, or one of its workspaces.
type planned struct {
	cue.Gate
	name string
	// profileName is the gate's name in the profile.
	profileName string
	// detected is true when uah chose the command. ecosystem then says for what, and tests lists its test files, sorted.
	detected  bool
	ecosystem string
	tests     []string
}

func (p planned) descriptor() checks.Descriptor { return checks.Of(p.Plugin) }

// selectGates adds to the names whatever they need. No names means all gates.
func selectGates(profile cue.Profile, names []string) (selected, omitted []string, err error) {
	all := slices.Sorted(maps.Keys(profile.Gates))
	if len(names) == 0 {
		return all, nil, nil
	}
	for _, name := range names {
		profileName, ok := profileNameOf(profile, name)
		if !ok {
			return nil, nil, fmt.Errorf("the profile has no gate %q: %s", name, cue.Suggest(name, all))
		}
		selected = append(selected, profileName)
	}
	for i := 0; i < len(selected); i++ {
		for _, need := range profile.Gates[selected[i]].Needs {
			if !slices.Contains(selected, need) {
				selected = append(selected, need)
			}
		}
	}
	omitted = slices.DeleteFunc(all, func(name string) bool { return slices.Contains(selected, name) })
	slices.Sort(selected)
	return slices.Compact(selected), omitted, nil
}

// profileNameOf also knows the form of a workspace's name, such as "tests-web".
func profileNameOf(profile cue.Profile, name string) (string, bool) {
	for profileName := name; ; {
		if gate, ok := profile.Gates[profileName]; ok && (profileName == name || detects(gate)) {
			return profileName, true
		}
		dash := strings.LastIndexByte(profileName, '-')
		if dash < 0 {
			return "", false
		}
		profileName = profileName[:dash]
	}
}

func detects(gate cue.Gate) bool {
	return checks.Of(gate.Plugin).RunsTests && len(gate.Command) == 0 && len(gate.Reads["reports"]) == 0
}

func (c *check) plan(ctx context.Context, selected []string) ([]planned, error) {
	var plan []planned
	for _, name := range selected {
		gate := c.Profile.Gates[name]
		if !detects(gate) {
			plan = append(plan, planned{Gate: gate, name: name, profileName: name})
			continue
		}
		found := c.workspaces(name, c.checkout.FS(ctx), c.snapshot.Files)
		if len(found) == 0 {
			found = []planned{{Gate: gate, name: name, profileName: name}}
		}
		plan = append(plan, found...)
	}
	plan, err := c.narrow(plan)
	if err != nil {
		return nil, err
	}
	if c.Signing && c.Base != "" && !c.NoRun && slices.ContainsFunc(plan, func(p planned) bool { return len(p.Command) > 0 }) {
		return nil, errors.New("a change's commands must not run beside a signing key: " +
			"run them in another job with --save DIR, and sign here with --no-run --from DIR")
	}
	return plan, nil
}

// narrow drops the workspaces that were not asked for, when others of the same gate were.
func (c *check) narrow(plan []planned) ([]planned, error) {
	var known, whole []string
	for _, p := range plan {
		known, whole = append(known, p.name, p.profileName), append(whole, p.Needs...)
	}
	for _, name := range c.Names {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return nil, fmt.Errorf("there is no gate %q: %s", name, cue.Suggest(name, slices.Compact(known)))
		}
	}
	whole = append(whole, c.Names...)
	return slices.DeleteFunc(plan, func(p planned) bool {
		unwanted := len(c.Names) > 0 && !slices.Contains(whole, p.name) && !slices.Contains(whole, p.profileName)
		if unwanted && !slices.Contains(c.result.Omitted, p.profileName) {
			c.result.Omitted = append(c.result.Omitted, p.profileName)
		}
		return unwanted
	}), nil
}

// workspaces turns a tests gate that has no command into one gate for each project in its folder.
func (c *check) workspaces(profileName string, root fs.FS, files []tree.File) []planned {
	gate := c.Profile.Gates[profileName]
	var names []string
	exclude := excluded(gate)
	for _, file := range files {
		if name, inside := strings.CutPrefix(file.Path, gate.Dir+"/"); (inside || gate.Dir == "") && !exclude.Match(file.Path) {
			names = append(names, name)
		}
	}
	folder, err := fs.Sub(root, path.Clean(gate.Dir))
	if err != nil {
		return nil
	}
	var plan []planned
	for _, found := range detect.Tests(folder, names) {
		p := planned{Gate: gate, name: profileName + strings.TrimPrefix(found.Name, detect.Name), profileName: profileName, detected: true}
		for _, taken := c.Profile.Gates[p.name]; taken && p.name != profileName; _, taken = c.Profile.Gates[p.name] {
			p.name += "-detected"
		}
		if p.Dir = path.Join(gate.Dir, found.Dir); p.Dir == "." {
			p.Dir = ""
		}
		p.ecosystem = found.Ecosystem
		for _, test := range found.Tests {
			p.tests = append(p.tests, path.Join(p.Dir, test))
		}
		slices.Sort(p.tests)
		p.Command, p.Env, p.Reads = found.Command, map[string]string{}, map[string]cue.Globs{"reports": found.Reports}
		maps.Copy(p.Env, found.Env)
		maps.Copy(p.Env, gate.Env)
		maps.Copy(p.Reads, gate.Reads)
		plan = append(plan, p)
	}
	return plan
}

func excluded(gate cue.Gate) cue.Globs { return configGlobs(gate, "exclude") }

// configGlobs returns a field of a gate's config as globs from the root.
func configGlobs(gate cue.Gate, field string) cue.Globs {
	var written, globs cue.Globs
	// The schema has checked it, and decoding tidies each glob as it does all others.
	if encoded, err := json.Marshal(gate.Config[field]); err == nil && gate.Config[field] != nil {
		_ = json.Unmarshal(encoded, &written)
	}
	for _, glob := range written {
		globs = append(globs, inputs.FromRoot(gate.Dir, glob)...)
	}
	return globs
}

// produces reports whether the files of a role are results of a run, not part of the work.
func produces(gate cue.Gate, role string) bool {
	return role == "reports" || role == "coverage" || role == "run" && len(gate.Command) > 0
}

// outputs returns what a gate's run produces in the worktree, as globs from the root.
func outputs(gate cue.Gate) []string {
	var globs []string
	for role, declared := range gate.Reads {
		for _, glob := range declared {
			if produces(gate, role) {
				globs = append(globs, inputs.FromRoot(gate.Dir, glob)...)
			}
		}
	}
	return globs
}

// Reports returns the globs of a profile's declared reports. They are left out of
// every tree id, so pass them to [tree.Repo.Snapshot] to get one that a [Result] covers.
func Reports(profile cue.Profile) []string {
	var globs []string
	for _, gate := range profile.Gates {
		globs = append(globs, outputs(gate)...)
	}
	for _, glob := range globs {
		if inputs.Literal(glob) {
			globs = append(globs, glob+"/**")
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}
