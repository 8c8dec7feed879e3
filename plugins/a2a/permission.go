package a2a

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// permissionVersion is the version of the permission card format.
const permissionVersion = "1"

// permission is a permission card: the skills that one agent may advertise.
type permission struct {
	file, agent string
	allow, deny []string
}

// readPermissions returns the cards by agent. A fault in one is an error, not a finding, since it is the rule that is broken.
func readPermissions(given []sdk.File, files fs.FS) (map[string]permission, error) {
	cards := map[string]permission{}
	for _, file := range given {
		d, err := open(file, files)
		if err != nil {
			return nil, err
		}
		p, err := d.permission()
		if err != nil {
			return nil, err
		}
		if other, ok := cards[p.agent]; ok {
			return nil, fmt.Errorf("%s and %s are both permission cards for agent %q: keep one", other.file, p.file, p.agent)
		}
		cards[p.agent] = p
	}
	return cards, nil
}

func (d *document) permission() (permission, error) {
	p := permission{file: d.path, agent: d.root.Get("agent").String()}
	version := d.root.Get("version")
	if version == nil || version.Kind != "number" {
		return p, d.fault(d.root, `a permission card starts with "version": `+permissionVersion)
	}
	if strings.TrimSuffix(version.Text, ".0") != permissionVersion {
		return p, d.fault(version, fmt.Sprintf("the permission card has version %s, and this uah knows version %s", version.Text, permissionVersion))
	}
	var err error
	for _, member := range d.root.Children {
		switch {
		case d.root.Get(member.Key) != member:
			err = d.fault(member, fmt.Sprintf("%q is given twice", member.Key))
		case member.Key == "allow":
			p.allow, err = d.patterns(member)
		case member.Key == "deny":
			p.deny, err = d.patterns(member)
		case member.Key != "version" && member.Key != "agent":
			err = d.fault(member, fmt.Sprintf("there is no field %.80q: the fields are version, agent, allow and deny", member.Key))
		}
		if err != nil {
			return p, err
		}
	}
	if p.agent == "" {
		return p, d.fault(d.root, `"agent" must be the name in the agent's card`)
	}
	return p, nil
}

func (d *document) patterns(list *jsontext.Node) ([]string, error) {
	if list.Kind != "list" {
		return nil, d.fault(list, fmt.Sprintf("%q must be a list of skill ids", list.Key))
	}
	var patterns []string
	for _, item := range list.Children {
		if _, err := path.Match(item.Text, ""); err != nil || item.String() == "" {
			return nil, d.fault(item, `expected a skill's id, or a pattern such as "maps-*"`)
		}
		patterns = append(patterns, item.Text)
	}
	return patterns, nil
}

// compare reports each advertised skill that the agent's permission card does not allow.
func (d *document) compare(permissions map[string]permission) {
	name := d.root.Get("name")
	p, ok := permissions[name.String()]
	if !ok {
		d.report(noPermissionCard, cmp.Or(name, d.root), "name", "no permission card is for agent %.80q", name.String())
		return
	}
	for i, skill := range d.root.Get("skills").Items() {
		id := skill.Get("id")
		// An id is not a path, so "*" also matches its slashes.
		matches := func(pattern string) bool {
			ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(id.Text, "/", "\x00"))
			return ok
		}
		switch at := fmt.Sprintf("skills[%d].id", i); {
		case id.String() == "":
		case slices.ContainsFunc(p.deny, matches):
			d.report(skillNotPermitted, id, at, "%s denies the skill %.80q", p.file, id.Text)
		case !slices.ContainsFunc(p.allow, matches):
			d.report(skillNotPermitted, id, at, "%s does not allow the skill %.80q", p.file, id.Text)
		}
	}
}
