package cue

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"cuelang.org/go/cue"

	"github.com/universal-agent-harness/uah/internal/checks"
)

// Gate is one check of a profile. schema/gate.cue explains each field.
type Gate struct {
	Plugin  string            `json:"plugin"`
	SHA256  string            `json:"sha256,omitempty"`
	Command []string          `json:"command,omitempty"`
	Dir     string            `json:"dir,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Timeout Duration          `json:"timeout,omitzero"`
	Needs   []string          `json:"needs,omitempty"`
	Paths   Globs             `json:"paths,omitempty"`
	Config  map[string]any    `json:"config"`

	// Reads are the files that the gate declares, by role: "files", or the config field that names them.
	Reads map[string]Globs `json:"reads,omitempty"`
	// Automatic is true when only a built-in profile asks for the gate, so it may find nothing to measure.
	Automatic bool `json:"automatic,omitempty"`
}

// Waiver excuses a gate's findings until a date.
type Waiver struct {
	Gate        string `json:"gate"`
	Rule        string `json:"rule,omitempty"`
	Path        Globs  `json:"path,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Match       string `json:"match,omitempty"`
	Reason      string `json:"reason"`
	Expires     string `json:"expires"`
}

// Duration is a length of time, written as "90s" or "10m".
type Duration struct{ time.Duration }

// MarshalText writes the duration as [Duration.UnmarshalText] reads it.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a number with a unit.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

// resolveGates drops the gates that are turned off, fills in the derived fields and checks references.
func (p *Profile) resolveGates(s schema, value cue.Value, own, all sources) []Error {
	for name, gate := range p.Gates {
		at := place{"gates", name}
		if enabled, _ := value.LookupPath(at.then("enabled").path()).Bool(); !enabled {
			delete(p.Gates, name)
			if checks.Of(name).Unasked && gate.Plugin == name {
				p.Off = append(p.Off, name)
			}
			continue
		}
		gate.Automatic = !slices.ContainsFunc(own, func(s source) bool { return s.value.LookupPath(at.path()).Exists() })
		gate.Reads = declaredFiles(value.LookupPath(at.path()))
		maps.Copy(gate.Reads, declaredFiles(value.LookupPath(at.then("config").path())))
		gate.Dir, gate.Plugin = cleanPath(gate.Dir), cleanPath(gate.Plugin)
		p.Gates[name] = gate
	}
	slices.Sort(p.Off)
	var faults []Error
	for name := range p.Gates {
		faults = append(faults, p.checkGate(name, s, all)...)
	}
	for i, waiver := range p.Waivers {
		if _, err := time.Parse(time.DateOnly, waiver.Expires); err != nil {
			faults = append(faults, all.fault(place{"waivers", i, "expires"}, "there is no such day as %s", waiver.Expires))
		}
		if !checks.Of(waiver.Gate).Unasked {
			faults = append(faults, p.checkGateName(waiver.Gate, place{"waivers", i, "gate"}, all)...)
		}
	}
	return faults
}

// cleanPath gives "" for the root.
func cleanPath(name string) string {
	if name = path.Clean(strings.ReplaceAll(name, `\`, "/")); name == "." {
		return ""
	}
	return name
}

func declaredFiles(value cue.Value) map[string]Globs {
	reads := map[string]Globs{}
	for fields, err := value.Fields(); err == nil && fields.Next(); {
		var globs Globs
		if !hasAttribute(fields.Value(), "files") {
			continue
		}
		if encoded, err := fields.Value().MarshalJSON(); err == nil && json.Unmarshal(encoded, &globs) == nil && len(globs) > 0 {
			reads[fields.Selector().Unquoted()] = globs
		}
	}
	return reads
}

func (p *Profile) checkGate(name string, s schema, all sources) []Error {
	gate, at := p.Gates[name], place{"gates", name}
	builtin := checks.Names()
	known := slices.Contains(builtin, gate.Plugin) || strings.HasSuffix(gate.Plugin, ".wasm")
	var faults []Error
	add := func(p place, format string, args ...any) { faults = append(faults, all.fault(p, format, args...)) }
	if err := s.all.LookupPath(cue.ParsePath("#Name")).Unify(s.ctx.Encode(name)).Err(); err != nil {
		add(at, "%q cannot name a gate: use letters, digits, dots, dashes and underscores", name)
	}
	if gate.Dir != "" && !fs.ValidPath(gate.Dir) {
		add(at.then("dir"), `gate %q: dir must lie in the repository: write it from the root, such as "web"`, name)
	}
	switch {
	case checks.Of(name).OfChange:
		add(at, "the gate name %q is taken by uah's own check of a change: choose another", name)
	case !known && gate.Plugin == name && len(gate.Command) > 0:
		add(at, `gate %q needs a plugin: add plugin: "command" to judge it by its exit code, or %s`, name, Suggest(name, builtin))
	case !known:
		add(at.then("plugin"), "gate %q: %q is neither a built-in check nor a .wasm file: %s", name, gate.Plugin, Suggest(gate.Plugin, builtin))
	case checks.Of(gate.Plugin).ExitCodeOnly && len(gate.Command) == 0:
		add(at, `gate %q has nothing to run: add a command, such as command: ["make", "lint"]`, name)
	case p.reaches(name, name, map[string]bool{}):
		add(at.then("needs"), "gate %q would wait for itself: break the circle of needs", name)
	}
	for i, need := range gate.Needs {
		faults = append(faults, p.checkGateName(need, at.then("needs").then(i), all)...)
	}
	return faults
}

func (p *Profile) checkGateName(name string, at place, all sources) []Error {
	if _, ok := p.Gates[name]; ok {
		return nil
	}
	return []Error{all.fault(at, "the profile has no gate %q: %s", name, Suggest(name, slices.Collect(maps.Keys(p.Gates))))}
}

func (p *Profile) reaches(from, target string, seen map[string]bool) bool {
	if seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(p.Gates[from].Needs, func(need string) bool { return need == target || p.reaches(need, target, seen) })
}
