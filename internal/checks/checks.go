// Package checks describes each built-in kind of gate. Other packages act on a
// descriptor's fields, and never on a gate's name.
package checks

import "slices"

// Descriptor is all that the host knows of one kind of gate. A team's own plugin has the zero value.
type Descriptor struct {
	// Name is what a profile writes as the gate's plugin.
	Name string
	// Purpose says in one sentence what a passing gate shows. It is the help of last resort for a finding.
	Purpose string

	// ExitCodeOnly gates run no plugin, so they must have a command.
	ExitCodeOnly bool
	// OfChange gates judge the change as a whole. No profile can list one, or take its name.
	OfChange bool
	// Unasked gates run although the profile does not list them, and are in a result only if they had something to do.
	Unasked bool
	// JudgesGates gates run after the others, and are given their results.
	JudgesGates bool
	// RunsTests gates count tests. One with no command and no reports detects its own.
	RunsTests bool

	// Given is what the plugin reads beside the files that the profile declares.
	Given Files
	// Accepts is set if config.baseline lists findings that are let pass. Such a list is one of the rules.
	Accepts bool
	// Baseline is where that list is by default. "--write-baseline" writes the lists of gates that have one.
	Baseline string
	// ForeignPaths is set if findings name files as another tool does: by import path, or as another machine had them.
	ForeignPaths bool
	// ListsNotes is set if a reader must see every finding, even when the gate passes.
	ListsNotes bool
}

// Files is a set of files that uah finds for a plugin.
type Files uint8

// The sets of files.
const (
	// DeclaredOnly adds nothing to what the profile declares.
	DeclaredOnly Files = iota
	// Sources is every file as git would store it, and what the change's commits hold.
	// Each path is measured apart, so the work is shared among the processors.
	Sources
	// Dependencies is the lists of dependencies, and their licence texts.
	Dependencies
	// Packages is the lock files and manifests, as they are and as the base has them, and the advisories.
	Packages
	// Docs is the files that config.docs names.
	Docs
	// Paths is the names of the repository's files, and the lines that the change adds, for reading coverage.
	Paths
	// Runs is the results of running the base's tests, as often as the plugin asks.
	Runs
)

// The gates that uah adds by itself.
var (
	RulesChanged = Descriptor{
		Name: "rules-changed", Purpose: "The change leaves the rules that judge it as they were.",
		OfChange: true, ListsNotes: true,
	}
	Scope = Descriptor{
		Name: "scope", Purpose: "The change stays within its goal's scope, and leaves frozen files alone.",
		OfChange: true,
	}
	ChangeWarnings = Descriptor{
		Name: "change-warnings", Purpose: "A reviewer sees where the change silences a check or edits the CI pipeline.",
		OfChange: true,
	}
	MergeCondition = Descriptor{
		Name: "merge-condition", Purpose: "An agent's commits ran confined and were reviewed, as far as the profile demands.",
		OfChange: true,
	}
	BadPackages = Descriptor{
		Name: "dependencies", Purpose: "No vulnerable, malicious or doubtful package is brought in.",
		Unasked: true, Given: Packages,
	}
	Claims = Descriptor{
		Name: "claims", Purpose: "The docs claim no more than the evidence supports.",
		JudgesGates: true, Given: Docs,
	}
)

// All lists every built-in kind of gate.
var All = []Descriptor{
	RulesChanged,
	Scope,
	ChangeWarnings,
	MergeCondition,
	Claims,
	BadPackages,
	{Name: "a2a", Purpose: "Agent cards are valid, and offer only what is permitted."},
	{Name: "command", Purpose: "The gate's command exits with 0.", ExitCodeOnly: true},
	{Name: "integrity", Purpose: "The change hides no test that it breaks.", Unasked: true, Given: Runs, ForeignPaths: true},
	{Name: "licence", Purpose: "The licences of the project and its dependencies are permitted.", Given: Dependencies},
	{Name: "retrieval", Purpose: "Retrieval quality on a golden set meets its thresholds."},
	{Name: "sarif", Purpose: "A scanner has no new result that is severe enough to fail.", Accepts: true, ForeignPaths: true},
	{
		Name: "secrets", Purpose: "No credential is committed.",
		Given: Sources, Accepts: true, Baseline: ".uah/secrets-baseline.json",
	},
	{Name: "tests", Purpose: "The tests run, and pass.", RunsTests: true, Given: Paths, ForeignPaths: true},
}

// Of returns the descriptor of a gate's plugin.
func Of(plugin string) Descriptor {
	if i := slices.IndexFunc(All, func(d Descriptor) bool { return d.Name == plugin }); i >= 0 {
		return All[i]
	}
	return Descriptor{}
}

// Names lists the plugins that a profile may name.
func Names() []string {
	var names []string
	for _, descriptor := range All {
		if !descriptor.OfChange {
			names = append(names, descriptor.Name)
		}
	}
	slices.Sort(names)
	return names
}
