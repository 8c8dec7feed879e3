package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readPNPM reads every document of the file: pnpm keeps its own tools in one, and the project's packages in another.
func readPNPM(text []byte) (*Lock, error) {
	g, found := newGraph("npm"), false
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, placed(err)
		}
		root := document.Content[0]
		version := scalar(root, "lockfileVersion")
		if version == "" && field(root, "packages") == nil {
			continue
		}
		if err := checkMajor("pnpm lock file", version, 9); err != nil {
			return nil, err
		}
		found = true
		pnpmDocument{g, strings.HasPrefix(version, "5")}.read(root)
	}
	if !found {
		return nil, errors.New("1: not a pnpm lock file")
	}
	return g.finish(), nil
}

type pnpmDocument struct {
	*graph
	// slashed is true of version 5, which writes /name/1.0.0_peer where later ones have name@1.0.0(peer).
	slashed bool
}

func (d pnpmDocument) read(root *yaml.Node) {
	for name := range members(field(root, "overrides")) {
		d.Exempt = append(d.Exempt, overridden(name.Value))
	}
	// Version 9 keeps each package's dependencies apart from it, in snapshots.
	for _, section := range []string{"packages", "snapshots"} {
		for id, entry := range members(field(root, section)) {
			position, listed := d.positions[d.key(id.Value)]
			if !listed {
				position = d.add(d.resolved(id, entry), d.key(id.Value))
			}
			d.need(position, d.references(entry, "dependencies", "optionalDependencies")...)
		}
	}
	if field(root, "importers") == nil {
		d.importer(".", root)
	}
	for folder, importer := range members(field(root, "importers")) {
		d.importer(folder.Value, importer)
	}
}

func (d pnpmDocument) importer(folder string, importer *yaml.Node) {
	d.direct = append(d.direct, d.references(importer, "configDependencies", "packageManagerDependencies")...)
	var names []string
	for _, kind := range []string{"dependencies", "optionalDependencies", "devDependencies"} {
		for name, value := range members(field(importer, kind)) {
			key := d.reference(name.Value, value)
			names, d.direct = append(names, name.Value), append(d.direct, key)
			if position, ok := d.positions[key]; ok && d.Packages[position].Name != name.Value {
				d.Packages[position].Alias = name.Value
			}
		}
	}
	d.member(folder, names)
}

func (d pnpmDocument) resolved(id, entry *yaml.Node) Package {
	p := Package{Line: id.Line, Development: isTrue(entry, "dev"), Script: isTrue(entry, "requiresBuild")}
	name, version := SplitNPM(d.key(id.Value))
	p.Name, p.Version = cmp.Or(scalar(entry, "name"), name), cmp.Or(scalar(entry, "version"), version)
	switch resolution := field(entry, "resolution"); {
	case field(resolution, "directory") != nil:
		p.Origin = Own
	case field(resolution, "commit") != nil || isGitOrFile(scalar(resolution, "tarball")):
		p.Origin = Elsewhere
	default:
		p.Origin = npmOrigin(version)
	}
	return p
}

// key turns an id of any version into name@version.
func (d pnpmDocument) key(id string) string {
	id, _, _ = strings.Cut(id, "(")
	id, rooted := strings.CutPrefix(id, "/")
	if slash := strings.LastIndexByte(id, '/'); d.slashed && rooted && slash >= 0 {
		version, _, _ := strings.Cut(id[slash+1:], "_")
		return id[:slash] + "@" + version
	}
	return id
}

func (d pnpmDocument) references(entry *yaml.Node, kinds ...string) (keys []string) {
	for _, kind := range kinds {
		for name, value := range members(field(entry, kind)) {
			keys = append(keys, d.reference(name.Value, value))
		}
	}
	return keys
}

// reference gives the key of a dependency, which is written as a version or, under an alias, as a whole id.
func (d pnpmDocument) reference(name string, value *yaml.Node) string {
	version := cmp.Or(scalar(value, "version"), value.Value)
	if _, whole := d.positions[d.key(version)]; whole || strings.HasPrefix(version, "/") {
		return d.key(version)
	}
	if d.slashed {
		return d.key("/" + name + "/" + version)
	}
	return d.key(name + "@" + version)
}

// overridden returns the package that a selector such as "a>b@1", "**/b" or "a/@s/b" ends with.
func overridden(selector string) string {
	if parent, child, found := strings.Cut(selector, ">"); found && !strings.HasSuffix(parent, "@") && !strings.HasSuffix(parent, " ") {
		selector = child
	}
	parts := strings.Split(selector, "/")
	last := parts[len(parts)-1]
	if len(parts) > 1 && strings.HasPrefix(parts[len(parts)-2], "@") {
		last = parts[len(parts)-2] + "/" + last
	}
	name, _ := SplitNPM(last)
	return name
}

// members yields the keys and values of a mapping. Any other node, or nil, has none.
func members(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node != nil && node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], cmp.Or(node.Content[i+1].Alias, node.Content[i+1])) {
				return
			}
		}
	}
}

func field(node *yaml.Node, name string) *yaml.Node {
	for key, value := range members(node) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func isTrue(node *yaml.Node, name string) bool { return strings.EqualFold(scalar(node, name), "true") }

func scalar(node *yaml.Node, name string) string {
	if value := field(node, name); value != nil {
		return value.Value
	}
	return ""
}
