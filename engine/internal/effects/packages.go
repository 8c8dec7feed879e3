package effects

import (
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// through records the hosts that downloads are told to go through, as a fact of the kind "registry" or "proxy".
// There may be several, as in GOPROXY.
func (a *Analysis) through(kind, addresses string) {
	for address := range strings.FieldsFuncSeq(addresses, func(r rune) bool { return strings.ContainsRune(",| ", r) }) {
		// Anything else is a folder, or a name such as "direct" or "conda-forge".
		if strings.Contains(address, "://") && !strings.HasPrefix(address, "file:") || !known(address) || kind == "proxy" {
			a.downloadFrom(kind, address)
		}
	}
}

func (a *Analysis) downloadFrom(kind, address string) {
	host := hostOf(address)
	if a.effects.Hosts = append(a.effects.Hosts, host); !isLocalHost(host) {
		a.Fact(kind, host)
	}
}

// notePackage records a package or an image that a command names, and the host in its name if it has one.
func (a *Analysis) notePackage(c *command, name string) {
	if c.Is("uninstalls") && programs.Listed("(harness-package)", name) {
		a.Fact("disable-harness", c.Command+" "+name)
	}
	if name == "" || c.Is("uninstalls") || c.Is("image") && !c.Is("hosted") {
		return
	}
	c.packages = append(c.packages, name)
	first, _, nested := strings.Cut(name, "/")
	switch {
	case !known(first), places.IsAbs(name), name[0] == '.', strings.HasPrefix(name, "file:"):
	case strings.Contains(name, "://"), strings.HasPrefix(name, "git@"):
		a.downloadFrom("package-host", name)
	case strings.HasPrefix(name, "github:"):
		a.downloadFrom("package-host", "github.com")
	case c.Is("hosted") && nested && (strings.ContainsAny(first, ".:") || first == "localhost"):
		a.downloadFrom("package-host", first)
	case c.Is("pulls"):
		a.downloadFrom("package-host", "docker.io")
	}
}

// scaffold follows a program that lays out a new project. Told to overwrite, it may first empty the folder.
func (a *Analysis) scaffold(c *command) {
	if c.DryRun || !c.Is("overwrites") && !hasOverwriteFlag(c.args) {
		return
	}
	emptiedAny := false
	for _, word := range c.args {
		if _, value, attached := strings.Cut(word, "="); attached {
			word = value
		}
		if word != "" && word[0] != '-' && known(word) && places.IsDir(a.absolute(word)) && word != c.Last("template") {
			a.change(word, emptied)
			emptiedAny = true
		}
	}
	if !emptiedAny && c.Is("here") && c.Last("text") == "" {
		a.change(".", emptied)
	}
}

// hasOverwriteFlag also looks past a --, after which npm create passes flags on.
func hasOverwriteFlag(args []string) bool {
	for _, arg := range args {
		if flag, value, _ := strings.Cut(arg, "="); programs.Listed("(overwrite-flag)", flag) && value != "false" && value != "no" {
			return true
		}
	}
	return false
}
