package effects

import (
	"strconv"
	"strings"
)

// Patch adds the effects of an apply_patch body or a unified diff.
func (a *Analysis) Patch(body string) {
	a.patch(withoutHoles(body), 1)
}

// patch follows a patch whose diff paths lose their first strip parts.
func (a *Analysis) patch(body string, strip int) {
	found := false
	var updated, old string
	following := body
	for line := range strings.Lines(body) {
		following = following[len(line):]
		line = strings.TrimRight(line, " \t\r\n")
		directive, name, _ := strings.Cut(strings.TrimLeft(line, " \t"), ":")
		if rest, ok := strings.CutPrefix(directive, "***"); ok { // Some runtimes take any spacing.
			directive = "*** " + strings.Join(strings.Fields(rest), " ")
		}
		switch name = strings.TrimSpace(name); {
		case directive == "*** Add File", directive == "*** Update File":
			a.write(name)
			if updated = name; directive == "*** Update File" {
				a.noteHunks(name, following, false)
			}
		case directive == "*** Delete File":
			a.delete(name)
		case directive == "*** Move to":
			a.change(updated, moved)
			a.write(name)
		case directive == "*** Move File":
			from, to, _ := strings.Cut(name, " -> ")
			a.change(from, moved)
			a.write(to)
		case strings.HasPrefix(line, "rename from "):
			a.change(line[len("rename from "):], moved)
		case strings.HasPrefix(line, "rename to "):
			a.write(line[len("rename to "):])
		case strings.HasPrefix(line, "--- "):
			old = line[4:]
			continue
		case old != "" && strings.HasPrefix(line, "+++ /dev/null"):
			a.delete(diffPath(old, strip))
		case old != "" && strings.HasPrefix(line, "+++ "):
			a.write(diffPath(line[4:], strip))
			a.noteHunks(diffPath(line[4:], strip), following, true)
		default:
			old = ""
			continue
		}
		found = true
	}
	if !found {
		a.unresolved("which files the patch changes")
	}
}

func diffPath(header string, strip int) string {
	name, _, _ := strings.Cut(header, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	parts := strings.SplitN(name, "/", strip+1)
	return parts[len(parts)-1]
}

// patchCommand follows patch, git apply and apply_patch.
func (a *Analysis) patchCommand(c *command) {
	if c.DryRun || c.Last("write") != "" {
		return
	}
	strip, err := strconv.Atoi(c.Last("strip"))
	if err != nil || strip < 0 {
		strip = 1
	}
	bodies := append(c.All("body"), c.stdin)
	for _, name := range c.All("patch") {
		if name != "-" {
			bodies = append(bodies, a.read(name))
		}
	}
	a.patch(a.recall(strings.Join(bodies, "\n")), strip)
	if c.Has("-R", "--reverse") {
		clear(a.spared) // Its hunks were read the wrong way round.
	}
}
