package install

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"json": func(v any) string { return string(encode(v, "")) }}
	return template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "templates/*.*", "templates/*/*.*"))
})

// view is what templates can use.
type view struct {
	Kit                  string
	Runtimes, Ecosystems []string
	Instructions         []string
	Toolchains           []ecosystem
	Install, Missing     string
	Seconds              int
	HookForm             runtimes.HookForm
	InstallPage          string
}

func (p *project) view() view {
	v := view{
		Kit: p.profile.Install.Kit, Runtimes: p.Runtimes, Ecosystems: p.Ecosystems, Instructions: p.profile.Install.Instructions,
		Install: runtimes.InstallLine, Missing: p.HookForm.Missing(), Seconds: runtimes.HookSeconds,
		HookForm: p.HookForm, InstallPage: runtimes.InstallPage,
	}
	for _, e := range ecosystems {
		if slices.Contains(p.Ecosystems, e.Name) {
			v.Toolchains = append(v.Toolchains, e)
		}
	}
	return v
}

// text renders a built-in template.
func (p *project) text(name string) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, p.view()); err != nil {
		panic(err) // tests render them all
	}
	return string(sdk.Text([]byte(out.String())))
}

// skills returns each skill's text by name.
func (p *project) skills() (map[string]string, error) {
	names := []string{"uah-goal", "uah-cycle"}
	if p.profile.Install.Kit != "minimal" {
		names = append(names, "uah-validate", "uah-feature", "uah-bugfix")
	}
	skills := map[string]string{}
	for _, name := range names {
		skills[name] = p.text(name + ".md")
	}
	for name, from := range p.profile.Install.Skills {
		var err error
		if skills[name], err = p.teamText(from); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// kitSeeds maps where each of the kit's starting points goes to its template.
func (p *project) kitSeeds() map[string]string {
	seeds := map[string]string{}
	switch {
	case p.profile.Install.Kit == "minimal":
	case p.CI == "gitlab":
		seeds[gitlabJob] = "gitlab.yml"
	default:
		seeds[".github/workflows/uah.yml"] = "github.yml"
	}
	if p.profile.Install.Kit == "expert" {
		for _, name := range []string{"agent-card.json", "permission-card.json", "rubric.md", "golden-tasks.jsonl", "output-contract.json"} {
			seeds[".uah/expert/"+name] = name
		}
	}
	return seeds
}

const gitlabJob = ".gitlab/uah.yml"

// sharedParts are all that the repository commits.
func (p *project) sharedParts() ([]part, error) {
	skills, err := p.skills()
	if err != nil {
		return nil, err
	}
	parts := slices.Concat(p.profileParts, p.gitHookParts(p.shared), p.recordParts(p.shared))
	for _, r := range p.runtimes {
		parts = append(parts, p.render(p.shared, r.Setup.Shared)...)
		for name, text := range skills {
			parts = append(parts, file(path.Join(r.Setup.Skills, name, "SKILL.md"), text))
		}
	}
	team := p.profile.Install.Templates
	for target, name := range p.kitSeeds() {
		if _, replaced := team[target]; !replaced {
			parts = append(parts, part{kind: seed, path: target, text: p.text(name)})
		}
	}
	for _, target := range slices.Sorted(maps.Keys(team)) {
		if !filepath.IsLocal(target) {
			return nil, fmt.Errorf("the profile's template for %s must be for a path inside the repository", target)
		}
		text, err := p.teamText(team[target].From)
		if err != nil {
			return nil, err
		}
		if kind(team[target].As) == section && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		parts = append(parts, part{kind: kind(team[target].As), path: target, text: text})
	}
	return parts, nil
}

// cloneParts are all that one clone keeps for itself.
func (p *project) cloneParts() []part {
	// These lines keep "git add -A" from giving everyone one worktree's task and settings.
	exclude := part{kind: section, path: "info/exclude", text: "/.uah/goal.*\n"}
	for _, r := range runtimes.All() {
		for _, path := range r.Setup.Uncommitted {
			exclude.text += "/" + path + "\n"
		}
	}
	var parts []part
	for _, r := range p.runtimes {
		parts = append(parts, p.render(p.clone, r.Setup.Clone)...)
	}
	for _, wanted := range parts {
		path := p.clone.absolute(wanted.path)
		if name, inside := below(p.Repo.Root, path); inside && !isBelow(p.Repo.CommonDir, path) && !strings.Contains(exclude.text, "/"+name+"\n") {
			exclude.text += "/" + name + "\n"
		}
	}
	return slices.Concat(p.launcherParts(), []part{exclude}, parts, p.gitHookParts(p.clone), p.recordParts(p.clone))
}

// userParts are all that the runtimes need in the user's own settings.
func (p *project) userParts() (parts []part) {
	for _, r := range p.runtimes {
		parts = append(parts, p.render(p.user, r.Setup.User)...)
	}
	return parts
}

func readTemplate(files fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(files, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, fmt.Errorf("%s is not a plain file within the limit of %d MiB", name, maxFileSize>>20)
	}
	return fs.ReadFile(files, name)
}

// teamText reads a file that the profile names, and renders it if it is a template.
func (p *project) teamText(name string) (string, error) {
	data, err := readTemplate(p.files, name)
	if errors.Is(err, fs.ErrInvalid) {
		return "", fmt.Errorf("the profile's template %s must lie inside the repository", name)
	} else if err != nil {
		return "", fmt.Errorf("read the profile's template: %w", err)
	}
	text := string(sdk.Text(data))
	if path.Ext(name) != ".tmpl" {
		return text, nil
	}
	var out strings.Builder
	parsed, err := template.New(name).Parse(text)
	if err == nil {
		err = parsed.Execute(&out, p.view())
	}
	return out.String(), err
}
