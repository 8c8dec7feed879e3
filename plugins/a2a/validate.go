package a2a

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

// value checks a node against a field's type. at is its place, such as "skills[0].tags".
func (d *document) value(n *jsontext.Node, at, of string) {
	element, isList := strings.CutPrefix(of, "[]")
	member, isMap := strings.CutPrefix(of, "{}")
	kind := "string"
	switch {
	case isList:
		kind = "list"
	case isMap || of == "object" || fields(of) != nil:
		kind = "object"
	case of == "boolean":
		kind = of
	}
	switch {
	case n.Kind != kind:
		d.report(invalidCard, n, at, "expected %s, found %s", withArticle(kind), withArticle(n.Kind))
	case isList:
		for i, item := range n.Children {
			d.value(item, fmt.Sprintf("%s[%d]", at, i), element)
		}
	case isMap:
		for _, child := range n.Children {
			d.value(child, at+"."+child.Key, member)
		}
	case fields(of) != nil:
		d.message(n, at, of)
	case kind == "string":
		d.text(n, at, of)
	}
}

func (d *document) message(n *jsontext.Node, at, name string) {
	var alternatives []string
	chosen := 0
	for _, f := range fields(name) {
		child := n.Get(f.name)
		// ProtoJSON reads null and "" as a field that is not set.
		set := child != nil && child.Kind != "null" && (child.Kind != "string" || strings.TrimSpace(child.Text) != "")
		switch {
		case f.presence == required && child == nil:
			d.report(invalidCard, n, at, "the required field %q is missing", f.name)
		case f.presence == required && (!set || child.Kind == "list" && len(child.Children) == 0):
			d.report(invalidCard, child, inside(at, f.name), "the field is required, and may not be empty")
		case set:
			d.value(child, inside(at, f.name), f.of)
		}
		if f.presence == oneOf {
			if alternatives = append(alternatives, f.name); set {
				chosen++
			}
		}
	}
	if alternatives != nil && chosen != 1 {
		d.report(invalidCard, n, at, "set exactly one of %s", strings.Join(alternatives, ", "))
	}
	d.otherMembers(n, at, name)
}

// otherMembers reports repeats and members that the message lacks. Clients ignore
// the latter, which is harmless unless one is a real field spelt another way.
func (d *document) otherMembers(n *jsontext.Node, at, name string) {
	known, seen := fields(name), map[string]bool{}
	for _, child := range n.Children {
		bare := strings.NewReplacer("_", "", "-", "").Replace(child.Key)
		i := slices.IndexFunc(known, func(f field) bool { return strings.EqualFold(f.name, bare) })
		switch place := inside(at, child.Key); {
		case seen[child.Key]:
			d.report(invalidCard, child, place, "the field is given twice, and clients may read either")
		case i >= 0 && known[i].name != child.Key:
			d.report(invalidCard, child, place, "field names are camelCase: write %q", known[i].name)
		case i < 0 && movedTo(name, child.Key) != "":
			d.report(unknownField, child, place, "this is a field of A2A 0.3: version 1.0 reads %s instead", movedTo(name, child.Key))
		case i < 0 && child.Key != "$schema":
			d.report(unknownField, child, place, "%s has no such field, so clients ignore it", name)
		}
		seen[child.Key] = true
	}
}

func (d *document) text(n *jsontext.Node, at, format string) {
	switch format {
	case "url", "uri":
		if scheme, host := splitURL(n.Text); scheme == "" || format == "url" && host == "" {
			d.report(invalidCard, n, at, "%.80q is not an absolute URL", n.Text)
		}
	case "version":
		if parts := strings.Split(n.Text, "."); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") || strings.Trim(n.Text, "0123456789.") != "" {
			d.report(invalidCard, n, at, `%.80q is not a protocol version such as "1.0"`, n.Text)
		} else if len(parts) == 3 {
			d.report(discouraged, n, at, "leave the patch number out of %q", n.Text)
		}
	case "key location":
		if n.Text != "query" && n.Text != "header" && n.Text != "cookie" {
			d.report(invalidCard, n, at, `%.80q is not "query", "header" or "cookie"`, n.Text)
		}
	case "base64url":
		if strings.Trim(strings.ToLower(n.Text), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			d.report(invalidCard, n, at, "the value is not base64url without padding")
		}
	case "media type":
		if !strings.Contains(n.Text, "/") {
			d.report(discouraged, n, at, `%.80q is not a media type such as "text/plain"`, n.Text)
		}
	}
}

// interfaces checks each address in the way that its binding asks.
func (d *document) interfaces() {
	for i, entry := range d.root.Get("supportedInterfaces").Items() {
		address, binding := entry.Get("url"), entry.Get("protocolBinding").String()
		at := fmt.Sprintf("supportedInterfaces[%d]", i)
		core := binding == "JSONRPC" || binding == "HTTP+JSON"
		if !core && binding != "GRPC" && binding != "" && !strings.Contains(binding, ":") {
			d.report(discouraged, entry.Get("protocolBinding"), at+".protocolBinding", "%.80q is not JSONRPC, GRPC, HTTP+JSON or the URI of a custom binding", binding)
		}
		if !core || strings.TrimSpace(address.String()) == "" {
			continue
		}
		switch scheme, host := splitURL(address.Text); {
		case host == "" || scheme != "https" && scheme != "http":
			d.report(invalidCard, address, at+".url", "%.80q is not an absolute HTTPS URL", address.Text)
		case scheme == "http" && !slices.Contains([]string{"localhost", "127.0.0.1", "[::1]"}, host):
			d.report(insecureURL, address, at+".url", "an agent in production must be reached over HTTPS")
		}
	}
}

// references checks that skills have their own ids and that requirements name declared schemes.
func (d *document) references() {
	d.requirements(d.root, "")
	seen := map[string]bool{}
	for i, skill := range d.root.Get("skills").Items() {
		at, id := fmt.Sprintf("skills[%d]", i), skill.Get("id")
		if id.String() != "" && seen[id.Text] {
			d.report(invalidCard, id, at+".id", "another skill has the id %.80q", id.Text)
		}
		seen[id.String()] = true
		d.requirements(skill, at)
	}
}

func (d *document) requirements(holder *jsontext.Node, at string) {
	for i, requirement := range holder.Get("securityRequirements").Items() {
		for _, scheme := range requirement.Get("schemes").Items() {
			if d.root.Get("securitySchemes").Get(scheme.Key) == nil {
				d.report(invalidCard, scheme, inside(at, fmt.Sprintf("securityRequirements[%d].schemes", i)), "securitySchemes does not declare %.80q", scheme.Key)
			}
		}
	}
}

// splitURL returns "" for a part that is missing or malformed. It spares every check's first run the compiling of net/url.
func splitURL(text string) (scheme, host string) {
	scheme, rest, ok := strings.Cut(strings.ToLower(text), ":")
	if !ok || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" || strings.ContainsAny(text, " \t\n\\") {
		return "", ""
	}
	if rest, ok = strings.CutPrefix(rest, "//"); !ok {
		return scheme, ""
	}
	host = rest[:strings.IndexAny(rest+"/", "/?#")]
	host = host[strings.LastIndexByte(host, '@')+1:]
	if withoutPort, ok := strings.CutSuffix(strings.TrimRight(host, "0123456789"), ":"); ok {
		host = withoutPort
	}
	return scheme, host
}

func inside(at, name string) string {
	return strings.TrimPrefix(at+"."+cmp.Or(name, `""`), ".")
}

func withArticle(kind string) string {
	switch kind {
	case "null":
		return kind
	case "object":
		return "an object"
	}
	return "a " + kind
}
