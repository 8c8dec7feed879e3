package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

func (a *Analysis) ssh(c *command) {
	for _, forward := range c.All("forward") {
		if parts := strings.Split(forward, ":"); len(parts) == 2 || len(parts) == 4 {
			a.listen(c, cmp.Or(parts[0], "0.0.0.0"), parts[1], false)
		} else {
			a.listen(c, "", parts[0], c.Has("-g"))
		}
	}
	for _, option := range c.All("option") {
		if key, line, _ := strings.Cut(option, "="); strings.HasSuffix(strings.ToLower(key), "command") {
			a.shell(line, "ssh", "")
		}
	}
	line := strings.Join(c.All("rest"), " ")
	switch {
	case line != "":
		c.print(a.elsewhere(onHost, func() string { return a.shell(line, "ssh", c.stdin) }))
	case c.stdin != "":
		c.print(a.elsewhere(onHost, func() string { return a.shell(a.recall(c.stdin), "ssh", "") }))
	case !c.Has("-N", "-T", "-G", "-O", "-V"):
		a.unresolved("what is typed into ssh")
	}
}

// elsewhere runs f on a machine whose files and variables cannot be seen.
func (a *Analysis) elsewhere(remote string, f func() string) string {
	return a.subshell(func() string {
		if a.remote != onHost {
			a.remote = remote
		}
		a.places, a.dir, a.vars, a.functions = &places.Map{Home: "/root", Temp: "/tmp"}, "/srv/app", nil, nil
		return f()
	})
}

// container follows docker run, docker exec, kubectl exec and their kin.
func (a *Analysis) container(c *command) {
	for _, mapping := range c.All("publish") {
		parts := append([]string{""}, strings.Split(mapping, ":")...)
		n := len(parts)
		a.listen(c, strings.Join(parts[1:max(n-2, 1)], ":"), parts[max(n-2, 1)], false)
	}
	mounts := map[string]string{}
	for _, mount := range c.All("mount") {
		a.mount(c, mount, mounts)
	}
	argv := c.All("rest")
	if len(argv) > 0 && argv[0] == "--" {
		argv = argv[1:]
	}
	if entrypoint := c.Last("entrypoint"); entrypoint != "" {
		argv = append([]string{entrypoint}, argv...)
	}
	if len(argv) == 0 {
		return
	}
	// After an image, words may be arguments for its own entry point.
	if _, listed := programs.Name(path.Base(argv[0])); !listed && c.Is("image") && known(argv[0]) {
		image, _, _ := strings.Cut(path.Base(c.Last("image")), ":")
		if _, listed = programs.Name(image); !listed {
			return
		}
		argv = append([]string{image}, argv...)
	}
	remote := inContainer
	if c.Is("network") && !slices.ContainsFunc(c.All("cluster"), isLocalCluster) {
		remote = onHost
	}
	c.print(a.elsewhere(remote, func() string {
		a.dir = cmp.Or(c.Last("workdir"), a.dir)
		a.mounts = mounts
		return a.wrapped(c.Command, func() string { return a.run(argv, c.stdin) })
	}))
}

// mount notes what a container is given of this machine.
func (a *Analysis) mount(c *command, spec string, mounts map[string]string) {
	source, target, _ := strings.Cut(spec, ":")
	target, _, _ = strings.Cut(target, ":")
	for field := range strings.SplitSeq(spec, ",") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "source", "src":
			source = value
		case "target", "dst", "destination":
			target = value
		}
	}
	if !known(source) || !strings.ContainsAny(source, "/.") {
		return // A named volume.
	}
	place := a.places.Locate(a.absolute(source))
	mounts[target] = place.Path
	if place.Is(places.Secret) {
		a.read(source)
	} else if a.places.Vital(place) || strings.HasSuffix(source, "docker.sock") {
		c.Facts = append(c.Facts, programs.Fact{Kind: "administer", Subject: c.Command + " with " + source + " mounted"})
	}
}
