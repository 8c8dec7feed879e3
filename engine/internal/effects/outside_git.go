package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// noteRemotes records the hosts that a git command pushes to, or sets up for a later push.
func (a *Analysis) noteRemotes(c *command) {
	targets := pushTargets(c)
	if len(targets) == 0 || c.DryRun {
		return
	}
	remotes := a.places.Remotes()
	own := remotes["origin"]
	if len(remotes) == 1 {
		for _, own = range remotes { // The only remote is the repository's own, whatever its name.
			break
		}
	}
	for _, target := range targets {
		addresses, named := remotes[target]
		if !named {
			addresses = []string{target}
		}
		for _, address := range addresses {
			if host := remoteHost(address); !isLocalHost(host) {
				isOrigin := slices.ContainsFunc(own, func(address string) bool { return remoteHost(address) == host })
				a.effects.Outside.Sends = append(a.effects.Outside.Sends, Send{Host: host, Data: SendsCommits, Origin: isOrigin})
			}
		}
	}
}

// pushTargets lists the remotes' names and addresses in a git command that pushes, or says where a push goes.
func pushTargets(c *command) (targets []string) {
	operands := c.Operands()
	for _, setting := range c.All("setting") {
		key, value, _ := strings.Cut(setting, "=")
		targets = append(targets, targetOfSetting(key, value)...)
	}
	switch c.Command {
	case "git push", "git send-pack", "git http-push", "git subtree push", "git lfs push":
		targets = append(targets, operands[:min(1, len(operands))]...)
		for _, arg := range c.Args {
			if arg.Flag == "--repo" {
				targets = append(targets, arg.Text)
			}
		}
	case "git remote add", "git remote set-url":
		targets = append(targets, operands[min(1, len(operands)):]...)
	case "git config":
		if n := len(operands); n >= 2 {
			targets = append(targets, targetOfSetting(operands[n-2], operands[n-1])...)
		}
	}
	return targets
}

func targetOfSetting(key, value string) []string {
	switch kinds := programs.Classify("(remote-address)", key); {
	case len(kinds) == 0:
		return nil
	case kinds[0] == "key": // url.ADDRESS.insteadOf
		return []string{key[len("url."):strings.LastIndexByte(key, '.')]}
	}
	return []string{value}
}

// remoteHost is "localhost" for a folder, and for a name that is no remote's.
func remoteHost(address string) string {
	before, _, hasHost := strings.Cut(address, ":")
	switch {
	case !known(address) && knownPrefix(address) == "":
		return anyHost
	case !hasHost, strings.Contains(before, "/"), places.IsAbs(address), before == "file":
		return "localhost"
	case strings.Contains(address, "://"):
		return hostOf(address)
	}
	return hostOf(before)
}
