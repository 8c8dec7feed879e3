package call

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/advisories/store"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/dependencies"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const (
	// advisoryTime is how long a call waits for advisories that have no index yet.
	advisoryTime       = 4 * time.Second
	maxPackageFindings = 100
)

// installers gives the ecosystem that each program fetches packages from.
var installers = map[string]string{
	"npm": "npm", "npx": "npm", "pnpm": "npm", "pnpx": "npm", "yarn": "npm", "bun": "npm", "bunx": "npm",
	"pip": "pypi", "pipx": "pypi", "uv": "pypi", "uvx": "pypi", "poetry": "pypi", "pdm": "pypi", "pipenv": "pypi", "rye": "pypi",
	"go": "golang", "cargo": "cargo", "gem": "gem", "bundle": "gem", "bundler": "gem", "composer": "composer",
}

// packagesInput is what the dependencies check says of the packages that a call installs by name.
type packagesInput struct {
	Findings []packageFinding `json:"findings"`
	// FailOn is nil unless the gate's config has it.
	FailOn    any             `json:"fail_on,omitempty"`
	Waivers   []packageWaiver `json:"waivers,omitempty"`
	Uncovered []string        `json:"uncovered,omitempty"`
	// Advisories holds the digest of each source.
	Advisories []string `json:"advisories,omitempty"`
	Error      string   `json:"error,omitempty"`
}

type packageFinding struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Fingerprints holds the finding's own, and the ids of its advisory.
	Fingerprints []string `json:"fingerprints"`
	New          bool     `json:"new"`
	Pinned       bool     `json:"pinned"`
	Possible     any      `json:"possible,omitempty"`
	Fixed        any      `json:"fixed,omitempty"`
	Resembles    any      `json:"resembles,omitempty"`
}

type packageWaiver struct {
	Rule        string `json:"rule,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Match       string `json:"match,omitempty"`
	Expires     string `json:"expires"`
}

// checkPackages returns nil, at no cost, for a call that installs nothing by name. The runs have been redacted.
func (d *Decider) checkPackages(ctx context.Context, runs []effects.Run, profile cue.Profile, home string) *packagesInput {
	var installs []advisories.Install
	var dirs []string
	for _, run := range runs {
		if found := installsOf(run); len(found) > 0 {
			installs, dirs = append(installs, found...), append(dirs, run.Dir)
		}
	}
	if len(installs) == 0 {
		return nil
	}
	name, gate, on := packagesGate(profile)
	if !on {
		return nil
	}
	in := &packagesInput{Findings: []packageFinding{}, FailOn: gate.Config["fail_on"]}
	for _, waiver := range profile.Waivers {
		// A call has no file for a path to match.
		if waiver.Gate == name && len(waiver.Path) == 0 {
			in.Waivers = append(in.Waivers, packageWaiver{waiver.Rule, waiver.Fingerprint, waiver.Match, waiver.Expires})
		}
	}
	root := d.Home.Repo.Root
	indexes, sources, loadErr := loadAdvisories(ctx, filepath.Join(root, gate.Dir), gate)
	findings, uncovered, err := dependencies.CheckInstalls(installs, sdk.Request{Files: append(listsAbove(root, dirs), indexes...)}, disk{}, sources, own.Key{})
	if err = errors.Join(loadErr, err); err != nil {
		in.Error, uncovered = paths.Shorten(paths.Shorten(err.Error(), root, "."), home, "~"), nil
	}
	in.Uncovered = uncovered
	for _, source := range sources {
		in.Advisories = append(in.Advisories, source.SHA256)
	}
	in.keep(findings)
	return in
}

// keep limits only vulnerabilities, of which one package can have hundreds.
func (in *packagesInput) keep(findings []sdk.Finding) {
	for _, f := range findings {
		ids, _ := f.Facts["aliases"].([]string)
		if f.Rule != "vulnerable" || f.Facts["new"] == true && len(in.Findings) < maxPackageFindings {
			in.Findings = append(in.Findings, packageFinding{
				Rule: f.Rule, Message: f.Message, Fingerprints: append([]string{f.Fingerprint}, ids...), New: f.Facts["new"] == true,
				Pinned: f.Facts["version"] != "", Possible: f.Facts["possible"], Fixed: f.Facts["fixed"], Resembles: f.Facts["resembles"],
			})
		}
	}
}

func installsOf(run effects.Run) (installs []advisories.Install) {
	program, _, _ := strings.Cut(run.Command, " ")
	ecosystem, names := installers[program], run.Packages
	if ecosystem == "" || run.DryRun || run.Remote != "" {
		return nil
	}
	// The table does not say which words of these two are packages.
	if verb := slices.IndexFunc(run.Args, func(word string) bool { return word == "add" || word == "require" }); verb >= 0 && len(names) == 0 &&
		(ecosystem == "composer" || ecosystem == "gem") {
		names = operands(run.Args[verb+1:], ecosystem == "gem")
	}
	version := ""
	if flag := slices.IndexFunc(run.Args, func(word string) bool { return word == "-v" || word == "--version" }); flag >= 0 && flag+1 < len(run.Args) {
		version = map[string]string{"gem": ":", "cargo": "@="}[ecosystem] + run.Args[flag+1]
	}
	for _, name := range names {
		if len(names) == 1 && (ecosystem == "gem" || ecosystem == "cargo") {
			name += version
		}
		installs = append(installs, advisories.Install{Ecosystem: ecosystem, Argument: name})
	}
	return installs
}

// operands drops flags and, where they take values, the word after each.
func operands(args []string, flagsTakeValues bool) (words []string) {
	for i, word := range args {
		isValue := flagsTakeValues && i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		if !strings.HasPrefix(word, "-") && !isValue {
			words = append(words, word)
		}
	}
	return words
}

// packagesGate returns the profile's first dependencies gate, or the one that runs unasked. It reports false if that is turned off.
func packagesGate(profile cue.Profile) (name string, gate cue.Gate, on bool) {
	for _, name := range slices.Sorted(maps.Keys(profile.Gates)) {
		if gate := profile.Gates[name]; checks.Of(gate.Plugin).Given == checks.Packages {
			return name, gate, true
		}
	}
	return checks.BadPackages.Name, cue.Gate{}, !slices.Contains(profile.Off, checks.BadPackages.Name)
}

func loadAdvisories(ctx context.Context, dir string, gate cue.Gate) (files []sdk.File, sources []advisories.Source, err error) {
	ctx, cancel := context.WithTimeout(ctx, advisoryTime)
	defer cancel()
	folder, err := store.IndexFolder()
	if err != nil {
		return nil, nil, err
	}
	indexed, err := store.Load(ctx, dir, store.Names(gate.Config), folder)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, errors.New("the advisories have changed, and take too long to read here")
	}
	for _, index := range indexed {
		info, err := os.Stat(index.File)
		if err != nil {
			return nil, nil, err
		}
		files, sources = append(files, sdk.File{Path: index.Path, Role: advisories.RoleIndex, At: index.File, Size: info.Size()}), append(sources, index.Source)
	}
	return files, sources, err
}

// listsAbove finds the lock files and manifests in some folders of the worktree, and in those above them.
func listsAbove(root string, dirs []string) (files []sdk.File) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		if !fs.ValidPath(dir) {
			dir = "."
		}
		for ; !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			entries, _ := os.ReadDir(filepath.Join(root, dir)) // The call may be about to make the folder.
			for _, entry := range entries {
				name := path.Join(dir, entry.Name())
				if !entry.Type().IsRegular() || !dependencies.IsList(name) {
					continue
				}
				if info, err := entry.Info(); err == nil {
					files = append(files, sdk.File{Path: name, Role: advisories.RoleList, At: filepath.Join(root, name), Size: info.Size()})
				}
			}
		}
	}
	return files
}

// disk opens files by their paths on this machine.
type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }
