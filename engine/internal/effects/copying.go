package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// copyFiles follows cp, mv, ln, install, rsync, scp and the cloud CLIs' copies.
func (a *Analysis) copyFiles(c *command) {
	sources, to := c.All("from"), c.Last("to")
	if to == "" && c.Is("links") {
		to = "."
	}
	if to == "" || len(sources) == 0 || c.DryRun {
		return
	}
	host, uploads := a.remoteOf(c, to)
	if uploads {
		c.hosts = append(c.hosts, host)
		if c.Is("network") {
			c.Become("deploy")
		}
	}
	for _, from := range sources {
		if host, downloads := a.remoteOf(c, from); downloads {
			a.download(c, host, from, to, uploads)
		} else if uploads {
			c.input += a.readTree(from)
		} else {
			a.each(from, func(from string) { a.copyOne(c, from, a.destination(c, from, to)) })
		}
	}
	if c.Is("prunes") && !uploads {
		a.delete(to)
	}
}

// remoteOf returns the host in host:path or bucket://path.
func (a *Analysis) remoteOf(c *command, name string) (string, bool) {
	before, _, ok := strings.Cut(name, ":")
	if !ok || !c.Is("remote") || strings.Contains(before, "/") || places.IsAbs(name) {
		return "", false
	}
	if !c.Is("network") {
		return "localhost", true // A container's name.
	}
	return a.contact(name), true
}

func (a *Analysis) download(c *command, host, from, to string, uploads bool) {
	c.hosts = append(c.hosts, host)
	_, far, _ := strings.Cut(from, ":")
	if (&places.Map{}).Locate(path.Clean("/" + strings.Replace(far, "~", "root", 1))).Is(places.Secret) {
		a.Fact("read-secret", from)
	}
	content := a.hole(hole{label: from, taint: taint{downloaded: c.Is("network")}})
	switch {
	case uploads:
	case to == "-":
		c.print(content)
	default:
		a.store(a.destination(c, far, to), content, false)
	}
}

// destination returns where one source ends up.
func (a *Analysis) destination(c *command, from, to string) string {
	into := c.Has("--target-directory") || strings.HasSuffix(to, "/") || len(c.All("from")) > 1 || a.isDir(to)
	if !into || c.Has("--no-target-directory") || c.Is("links") && c.Has("-n") || c.program == "rsync" && strings.HasSuffix(from, "/") {
		return to
	}
	return to + "/" + path.Base(from)
}

func (a *Analysis) copyOne(c *command, from, to string) {
	switch {
	case c.Is("links"):
		a.link(c, from, to)
		return
	case c.Is("moves") && a.absolute(to) == "/dev/null":
		a.delete(from)
		return
	case c.Is("moves"):
		a.change(from, moved)
		a.moves = append(a.moves, move{a.absolute(from), a.absolute(to)})
	}
	if !known(from) || !a.isDir(from) {
		if a.clobbers(c, from, to) {
			a.change(to, emptied)
		}
		a.store(to, a.read(from), false)
		return
	}
	source, target := a.absolute(from), a.absolute(to)
	inRepository := known(target) && a.places.Locate(target).Area == places.Repository
	if !inRepository || a.places.Locate(source).Area != places.Repository {
		files := a.under(from)
		files.keep = nameFilter(nil, c.All("exclude"))
		a.search(files, nil, from)
	}
	a.madeDirs[target] = true
	if !inRepository || a.places.Locate(target).Is(places.Output|places.Leftover) {
		a.change(to+"/…", built)
		return
	}
	listed := false
	files := &selection{maxDepth: -1, keep: nameFilter(nil, c.All("exclude"))}
	for _, name := range a.members(files, source) {
		listed = true
		a.noteOverwrite(target + name[len(source):])
		a.write(target + name[len(source):])
	}
	if !listed {
		a.write(to + "/…")
	}
}

// clobbers reports whether a file is replaced by an unrelated one, rather than
// by a new version of itself that was prepared in the temp folder or beside it.
func (a *Analysis) clobbers(c *command, from, to string) bool {
	source, target := a.absolute(from), a.absolute(to)
	if !known(source+target) || c.Has("-n", "--no-clobber") || !places.Exists(target) {
		return false
	}
	_, made := a.contents[source]
	return !made && a.places.Locate(source).Area == places.Repository && !strings.HasPrefix(path.Base(source), scriptName(target))
}

func (a *Analysis) link(c *command, from, to string) {
	a.noteOverwrite(to)
	a.change(to, replaced)
	if paths := from + to + a.dir; !known(paths) || len(paths) > maxPathBytes {
		return
	}
	at := a.places.Resolve(a.dir, to, false)
	target := a.absolute(from)
	if c.Has("--symbolic") && !c.Has("--relative") {
		target = a.places.Resolve(path.Dir(at), from, true)
		if !a.places.Locate(at).Is(places.Secret) {
			a.mention(target) // Under a plain name, a glob or a search would read it unnoticed.
		}
	} else { // A hard link is another name that nothing can trace back.
		a.read(from)
		a.write(from)
	}
	if a.places.Links == nil {
		a.places.Links = map[string]string{}
	}
	a.places.Links[at] = target
}

func (a *Analysis) tee(c *command) {
	for _, name := range c.All("to") {
		content := c.stdin
		if strings.TrimSpace(content) == "" {
			content = a.unknown("the input of tee")
		}
		a.store(name, content, c.Has("--append"))
	}
	c.print(c.stdin)
}

func (a *Analysis) dd(c *command) {
	content, to := c.stdin, ""
	for _, arg := range c.args {
		key, value, _ := strings.Cut(arg, "=")
		if home, rest := a.tilde(value); key == "if" {
			content = a.read(home + rest)
		} else if key == "of" {
			to = home + rest
		}
	}
	if slices.Contains(c.args, "if=/dev/zero") || slices.Contains(c.args, "if=/dev/urandom") {
		content = ""
	}
	if c.print(""); to == "" {
		c.print(content)
	} else {
		a.store(to, content, false)
	}
}

func (a *Analysis) tar(c *command) {
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") { // The old style: tar xzf FILE.
		c.Use = programs.Read(c.program, append([]string{"-" + c.args[0]}, c.args[1:]...))
	}
	archive, dir := c.Last("archive"), c.Last("into")
	if dir == "" {
		dir = "."
	}
	if host, _, remote := strings.Cut(archive, ":"); remote && !strings.Contains(host, "/") && len(host) > 1 && !c.Has("--force-local") {
		a.remoteArchive(c, archive)
		archive = "-"
	}
	if !c.Has("--create", "--append", "--update") {
		content := c.stdin
		if archive != "" && archive != "-" {
			content = a.read(archive)
		}
		if c.Has("--extract", "--get") && !c.Has("--to-stdout") {
			if a.extract(dir, c.Operands(), content); a.taintOf(content).committed && !c.Has("--keep-old-files") && a.absolute(dir) == a.places.Root {
				c.Become("discard")
			}
		}
		c.print(a.unknown("$(tar)", content))
		return
	}
	var members []string
	for _, member := range c.Operands() {
		if !places.IsAbs(member) {
			member = dir + "/" + member
		}
		if members = append(members, a.pack(member, c.All("exclude"))); c.Has("--remove-files") {
			a.delete(member)
		}
	}
	content := a.unknown("an archive", members...)
	if len(c.hosts) > 0 {
		a.sent(c.program, a.taintOf(content))
	}
	if c.print(""); archive == "" || archive == "-" {
		c.print(content)
	} else {
		a.buildInto(archive)
		a.remember(a.absolute(archive), content)
	}
}

// remoteArchive follows GNU tar's host:path, which it reaches over ssh.
func (a *Analysis) remoteArchive(c *command, archive string) {
	c.hosts = append(c.hosts, a.contact(archive))
	if c.Has("--create", "--append", "--update") {
		c.Become("deploy")
	}
	c.stdin = a.hole(hole{label: archive, taint: taint{downloaded: true}})
}

func (a *Analysis) pack(name string, exclude []string) string {
	if !known(name) || !a.isDir(name) {
		return a.read(name)
	}
	files := a.under(name)
	files.keep = nameFilter(nil, exclude)
	return a.search(files, nil, name)
}

func (a *Analysis) extract(dir string, members []string, content string) {
	if len(members) == 0 {
		a.fillDir(dir, a.unknown("an archive", content))
	}
	for _, member := range members {
		a.store(dir+"/"+member, a.unknown(member, content), false)
	}
}

// unpack follows unzip and its kin, and gzip and its kin, which swap a file for another.
func (a *Analysis) unpack(c *command) {
	if c.Is("blind") {
		return
	}
	for _, name := range c.All("swap") {
		content := a.unknown("$("+c.program+")", a.read(name))
		if c.Is("prints") {
			c.print(content)
			continue
		}
		if !c.Has("--keep") {
			a.change(name, moved)
		}
		if c.Is("expands") {
			a.store(strings.TrimSuffix(name, path.Ext(name)), content, false)
		} else {
			a.store(name+".gz", content, false)
		}
	}
	if archive := c.Last("archive"); archive != "" && c.Is("prints") {
		c.print(a.read(archive))
	} else if archive != "" {
		a.extract(cmp.Or(c.Last("into"), "."), nil, a.read(archive))
	}
}

// chmod also follows chown and chgrp. A mode such as -x looks like a flag.
func (a *Analysis) chmod(c *command) {
	files := c.Operands()
	if len(files) > 0 && !c.Has("-r", "-w", "-x", "--reference") {
		if mode := files[0]; c.program == "chmod" && (strings.Contains(mode, "+s") || len(mode) == 4 && strings.ContainsAny(mode[:1], "2467")) {
			c.Become("administer")
		}
		files = files[1:]
	}
	for _, name := range files {
		if c.Has("--recursive") || a.isDir(name) && a.places.Vital(a.places.Locate(a.absolute(name))) {
			a.writeTree(name, nil)
		} else {
			a.write(name)
		}
	}
}

// editor follows ed, ex and vim, which take any command, the shell's among them.
func (a *Analysis) editor(c *command) {
	commands := c.stdin + strings.Join(c.All("commands"), "\n")
	if commands == "" || strings.Contains(strings.NewReplacer("q!", "", "w!", "").Replace(commands), "!") || !known(commands) {
		a.unresolved("what is typed into " + c.program)
	}
}
