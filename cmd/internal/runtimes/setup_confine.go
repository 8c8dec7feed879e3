package runtimes

import (
	"path/filepath"
	"slices"
)

// Confinement is what a project's setup needs to know in order to have commands confined.
type Confinement struct {
	// CanLaunch is true on a system that uah's own launcher is for. OwnSandbox is true on one
	// where only a client's sandbox can confine, which is then switched on.
	CanLaunch, OwnSandbox bool
	// Scripts is the absolute folder for this clone's scripts.
	Scripts string
	// Plan is for a client's own sandbox. Its paths are absolute. It is empty unless a setup is being planned.
	Plan SandboxPlan
	// HomeSecrets are the credentials that any home folder may hold, as paths from ~/.
	HomeSecrets []string
}

// SandboxPlan is the part of a script's plan that lasts from one goal to the next.
type SandboxPlan struct {
	Hide, Read, ReadOnly, Write []string
}

// Holding says what will hold a runtime's commands when it is started in the usual way.
type Holding struct {
	Holder Holder
	// Detail is what a person should know of it, and Next what would get the commands confined, or better confined.
	Detail, Next string
}

// script is a shell script of one clone's.
func (p Project) script(name, text string) Part {
	part := file(filepath.Join(p.Confinement.Scripts, name), "#!/bin/sh\n"+text)
	part.Executable = true
	return part
}

// fromRoot adds to names those of the paths that lie in the worktree's own files.
func (p Project) fromRoot(names, paths []string) []string {
	for _, path := range paths {
		name, err := filepath.Rel(p.Root, path)
		if inGit, _ := filepath.Rel(".git", name); err == nil && filepath.IsLocal(name) && name != "." && !filepath.IsLocal(inGit) {
			names = append(names, filepath.ToSlash(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// launches is true if commands are to be handed to uah's own launcher.
func (p Project) launches() bool {
	return p.Confinement != nil && p.Confinement.CanLaunch && p.Hook != ""
}
