package licence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/manifests"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/internal/sbom"
	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Folder is a dependency that is known by its files: a Go module or vendored code.
type Folder struct {
	Name, Version string
	// Path and Line say where the repository asks for it.
	Path string
	Line int
	// Texts is the folder of its files that have the role [RoleText].
	Texts string
	// Absent says why its files could not be looked at.
	Absent string
	// Ecosystem is the type of its package URL, or "" for copied code.
	Ecosystem string
}

// Undeclared returns the folders of the packages for which an npm lock file gives no known licence.
func Undeclared(lock []byte) (folders []string) {
	components, _ := sbom.ReadNPM(sdk.Text(lock))
	for _, c := range components {
		if !c.Licence.Known() {
			folders = append(folders, c.Folder)
		}
	}
	return folders
}

type dependency struct {
	sbom.Component
	path string
	// doubt says why the licence is unknown, when there is more to say than that none is declared.
	doubt string
	// absent is true when its files were not there to be read.
	absent bool
	// outsideSBOMs is true of an absent one that no SBOM can be taken to cover.
	outsideSBOMs bool
}

func (d dependency) label() string {
	if d.Version == "" {
		return d.Name
	}
	return d.Name + "@" + d.Version
}

func (d dependency) finding() sdk.Finding {
	f := sdk.Finding{Rule: "component-licence", Path: d.path, Line: d.Line, Fingerprint: d.label(), Message: d.label() + " is under " + d.Licence.Text}
	if d.Licence.Options == nil {
		d.Licence = spdx.Unidentified("")
	}
	f.Facts = map[string]any{"component": d.Name, "licence": d.Licence.Text, "options": d.Licence.Options, "development": d.Development}
	switch {
	case d.Licence.Text == "" && d.absent:
		f.Rule, f.Message = "unread-component", d.label()+" has an unknown licence: "+d.doubt
		f.Facts["outside_sboms"] = d.outsideSBOMs
		f.Facts["fix"] = "bring its files into the repository, or give its licence in the licence gate's overrides"
		if _, command, found := strings.Cut(d.doubt, "(run "); found {
			f.Facts["fix"] = strings.TrimSuffix(command, ")")
		}
	case d.Licence.Text == "":
		f.Rule, f.Message = "unknown-licence", d.label()+" has an unknown licence: "+cmp.Or(d.doubt, "none is declared")
	case !d.Licence.Known():
		f.Rule, f.Message = "unknown-licence", fmt.Sprintf("%s is under %q, which is not a known licence expression", d.label(), d.Licence.Text)
	}
	return f
}

type inventory struct {
	library
	texts        map[string][]sdk.File // by folder
	dependencies []dependency
	// places finds a dependency that an earlier file listed too.
	places map[string]int
	// gaps are the lists of dependencies that could not be read.
	gaps []sdk.Finding

	sources   []source
	manifests []manifests.File
	// own holds the versions of the repository's own packages, by ecosystem and name.
	own map[string][]string
}

func takeInventory(request sdk.Request, texts library) (*inventory, error) {
	stock := &inventory{library: texts, texts: map[string][]sdk.File{}, places: map[string]int{}, own: map[string][]string{}}
	for _, f := range request.Role(RoleText) {
		stock.texts[path.Dir(f.Path)] = append(stock.texts[path.Dir(f.Path)], f)
	}
	for _, f := range request.Role(manifests.Role) {
		if err := stock.readManifests(f); err != nil {
			return nil, err
		}
	}
	for _, f := range request.Role("sboms") {
		if err := stock.readList(f); err != nil {
			return nil, err
		}
	}
	// Nobody asked for these files to be read, so a broken one is for the policy to weigh.
	for _, f := range request.Role(RoleList) {
		if err := stock.readList(f); err != nil {
			stock.gaps = append(stock.gaps, sdk.Finding{Rule: "unreadable-list", Path: f.Path, Message: err.Error()})
		}
	}
	for _, f := range request.Role(RoleFolders) {
		if err := stock.readFolders(f); err != nil {
			return nil, err
		}
	}
	for _, f := range request.Role(RoleUnread) {
		stock.manifests = append(stock.manifests, manifests.File{Path: f.Path, Unnamed: true, Lock: true})
	}
	stock.noteUnread()
	return stock, nil
}

func (s *inventory) readList(f sdk.File) error {
	if f.Size > lockfile.MaxSize {
		return fmt.Errorf("%s: the file is larger than %d MiB", f.Path, lockfile.MaxSize>>20)
	}
	text, err := f.ReadText(s.files)
	if err != nil {
		return err
	}
	if isPointer(text) {
		return fmt.Errorf("%s: %s", f.Path, pointerDoubt)
	}
	read, isSBOM := sbom.Read, false
	switch path.Base(f.Path) {
	case "package-lock.json", "npm-shrinkwrap.json":
		read = sbom.ReadNPM
	case "composer.lock":
		read = sbom.ReadComposer
	default:
		isSBOM = true
	}
	components, err := read(text)
	if err != nil {
		return fmt.Errorf("%s:%w", f.Path, err)
	}
	s.sources = append(s.sources, newSource(f, isSBOM, components))
	for _, c := range components {
		if isSBOM && !c.Licence.Known() && s.isOwn(c) {
			continue
		}
		d := dependency{Component: c, path: f.Path}
		if c.Folder != "" && !c.Licence.Known() {
			s.lookInside(&d, path.Join(path.Dir(f.Path), c.Folder))
		}
		s.add(d)
	}
	return nil
}

func (s *inventory) readFolders(f sdk.File) error {
	text, err := f.ReadText(s.files)
	if err != nil {
		return err
	}
	var folders []Folder
	if err := json.Unmarshal(text, &folders); err != nil {
		return fmt.Errorf("read the list of dependencies' folders: %w", err)
	}
	for _, folder := range folders {
		d := dependency{path: folder.Path, doubt: cmp.Or(folder.Absent, "it has no licence file"), absent: folder.Absent != ""}
		d.Name, d.Version, d.Line = folder.Name, folder.Version, folder.Line
		s.lookInside(&d, folder.Texts)
		d.outsideSBOMs = !slices.ContainsFunc(s.sources, func(list source) bool {
			return list.spans(folder.Ecosystem) || list.sbom && list.names[plainName(path.Base(folder.Name))]
		})
		s.add(d)
	}
	return nil
}

// lookInside takes a dependency's licence from its texts or, if it has none, its package.json.
func (s *inventory) lookInside(d *dependency, folder string) {
	var texts []sdk.File
	var declared spdx.Expression
	for _, f := range s.texts[folder] {
		if path.Base(f.Path) != "package.json" {
			texts = append(texts, f)
			continue
		}
		text, _ := f.ReadText(s.files) // unread, it declares nothing
		var version string
		if declared, version = sbom.Declared(text); d.Version != "" && version != d.Version {
			d.doubt = "another version of it is installed"
			return
		}
	}
	switch v := s.judge(texts); {
	case v.doubt != "":
		d.absent = d.absent || v.doubt == pointerDoubt || v.doubt == unreadableDoubt
		d.Licence, d.doubt = spdx.Expression{}, path.Base(v.file)+": "+v.doubt
	case v.file != "":
		d.Licence = v.licence
	case declared.Options != nil:
		d.Licence = declared
	}
}

// add counts a dependency once, unless two sources disagree on its licence.
func (s *inventory) add(d dependency) {
	i, listed := s.places[d.label()]
	if listed {
		earlier := &s.dependencies[i]
		// An SBOM's entries are counted as it has them.
		repeats := earlier.path != d.path || d.Folder != ""
		if repeats && (earlier.Licence.Text == d.Licence.Text || earlier.Licence.Options == nil || d.Licence.Options == nil) {
			earlier.Licence, earlier.Development = earlier.Licence.And(d.Licence), earlier.Development && d.Development
			return
		}
	}
	s.places[d.label()] = len(s.dependencies)
	s.dependencies = append(s.dependencies, d)
}
