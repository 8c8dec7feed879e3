package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const (
	profileFile = cue.Dir + "/profile.cue"
	// packDir takes a copy of a team's profile that lies outside the repository, so that every clone has it.
	packDir = cue.Dir + "/pack"
)

var builtinProfiles = []string{"minimal", "software", "expert"}

// keepProfile uses the profile that the worktree has.
func (p *project) keepProfile() (err error) {
	for name := range p.shared.manifest.Files {
		if name == profileFile || strings.HasPrefix(name, packDir+"/") {
			p.profileParts = append(p.profileParts, part{kind: seed, path: name, asIs: true})
		}
	}
	p.profile, err = p.worktree.Profile()
	return err
}

// readProfile is for checks that report a broken profile elsewhere.
func (p *project) readProfile() { p.profile, _ = p.worktree.Profile() }

// chooseProfile uses the built-in profile or the team's that choice names.
func (p *project) chooseProfile(choice string) error {
	existing, err := cue.Find(p.files, "profile")
	if err != nil {
		return err
	}
	if choice == "" && (existing != "" || p.shared.recorded != nil) {
		return p.keepProfile()
	}
	extends, pack := "minimal", fstest.MapFS{}
	if slices.Contains(builtinProfiles, choice) {
		extends = choice
	} else if choice != "" {
		if extends, err = p.adoptPack(choice, pack); err != nil {
			return err
		}
	}
	for name, f := range pack {
		p.profileParts = append(p.profileParts, part{kind: seed, path: name, text: string(f.Data)})
	}
	p.files = overlay{pack, p.files}
	if existing != "" && !p.isUntouched(existing) {
		return p.confirmProfile(existing, extends)
	}
	// Only a new profile gets the new edition.
	edition := 2
	if old, err := p.worktree.Profile(); existing != "" && (err != nil || old.Edition < edition) {
		edition = 1
	}
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, "profile.cue", map[string]any{"Extends": extends, "Chosen": choice != "", "Edition": edition}); err != nil {
		return err
	}
	if choice == "" {
		p.plan.Notes = append(p.plan.Notes, "A cycle needs no review. To require one, see the line on cycle: states in "+profileFile+".")
	}
	pack[profileFile] = &fstest.MapFile{Data: []byte(text.String())}
	p.profileParts = append(p.profileParts, part{kind: seed, path: profileFile, text: text.String()})
	p.profile, err = cue.LoadProfile(p.files, profileFile)
	return err
}

func (p *project) isUntouched(name string) bool {
	data, _, _ := p.shared.read(name)
	r := p.shared.manifest.Files[name]
	return r != nil && len(r.Claims) == 1 && r.Claims[0].Digest == digestText(data)
}

// confirmProfile accepts the user's own profile if it says what was asked for, since uah does not edit it.
func (p *project) confirmProfile(existing, extends string) (err error) {
	if p.profile, err = cue.LoadProfile(p.files, existing); err != nil {
		return err
	}
	if p.profile.Extends != extends && !slices.Contains(p.profile.Files, extends) {
		return fmt.Errorf("%s extends %q, and is yours to edit\nnext: set extends: %q in it, or leave out --profile", existing, p.profile.Extends, extends)
	}
	p.profileParts = append(p.profileParts, part{kind: seed, path: existing, asIs: true})
	return nil
}

// adoptPack returns the repository's name for a team's profile. If it lies outside, its files go into pack.
func (p *project) adoptPack(typed string, pack fstest.MapFS) (string, error) {
	absolute, err := findPack(typed)
	if err != nil {
		return "", err
	}
	if name, inside := below(p.Repo.Root, absolute); inside {
		return name, nil
	}
	top := filepath.VolumeName(absolute) + string(filepath.Separator)
	name, _ := below(top, absolute)
	disk := os.DirFS(top)
	profile, err := cue.LoadProfile(disk, name)
	if err != nil {
		return "", err
	}
	files := slices.Concat(profile.Files, slices.Collect(maps.Values(profile.Install.Skills)))
	for _, template := range profile.Install.Templates {
		files = append(files, template.From)
	}
	common := path.Dir(name)
	for common != "." && slices.ContainsFunc(files, func(f string) bool { return !strings.HasPrefix(f, common+"/") }) {
		common = path.Dir(common)
	}
	copied := func(f string) string { return path.Join(packDir, strings.TrimPrefix(f, common+"/")) }
	for _, f := range files {
		data, err := readTemplate(disk, f)
		if err != nil {
			return "", fmt.Errorf("read the profile's template: %w", err)
		}
		pack[copied(f)] = &fstest.MapFile{Data: sdk.Text(data)}
	}
	return copied(name), nil
}

// findPack takes a profile's file, or a folder that holds one called profile.
func findPack(typed string) (string, error) {
	candidates := []string{typed}
	for _, extension := range []string{".cue", ".yaml", ".yml", ".json"} {
		candidates = append(candidates, filepath.Join(typed, "profile"+extension))
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() {
			absolute, err := filepath.Abs(candidate)
			if err != nil {
				return "", err
			}
			return filepath.EvalSymlinks(absolute)
		}
	}
	return "", fmt.Errorf("%q is neither a built-in profile nor the path of one: %s", typed, cue.Suggest(typed, builtinProfiles))
}

// overlay shows files that are planned on top of those on disk.
type overlay struct{ planned, disk fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	f, err := o.planned.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return o.disk.Open(name)
	}
	return f, err
}

// spareWhatTheProfileNeeds keeps the files that an edited profile, which stays, could not be read without.
func (p *project) spareWhatTheProfileNeeds() {
	if !p.has(profileFile) || p.isUntouched(profileFile) {
		return
	}
	profile, _ := p.worktree.Profile() // one that is broken needs nothing
	for name := range p.shared.manifest.Files {
		needed := strings.HasPrefix(name, packDir+"/") && slices.ContainsFunc(profile.Files, func(f string) bool { return strings.HasPrefix(f, packDir+"/") })
		for _, gate := range profile.Gates {
			for _, globs := range gate.Reads {
				needed = needed || slices.Contains(globs, name)
			}
		}
		if needed {
			delete(p.shared.manifest.Files, name)
			p.plan.Notes = append(p.plan.Notes, name+" stays, because the profile uses it.")
		}
	}
}
