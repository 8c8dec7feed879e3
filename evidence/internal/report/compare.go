package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/policies"
)

// Difference is one fact that two bundles give differently. A side that lacks it is empty.
type Difference struct {
	Section string `json:"section"`
	What    string `json:"what"`
	Before  string `json:"before"`
	After   string `json:"after"`
}

type facts map[string]string

var sections = []struct {
	name string
	of   func(*Report) facts
}{
	{"statement", statementFacts},
	{"gates", gateFacts},
	{"goal", func(r *Report) facts { return flatten(r.Contents.Files[bundle.GoalFile]) }},
	{"profile", func(r *Report) facts { return flatten(r.Contents.Files[bundle.ProfileFile]) }},
	{"policies", policyFacts},
	{"files", fileFacts},
}

// Compare lists what differs between two readable reports. Their times and their places in a journal do not count.
func Compare(earlier, later *Report) []Difference {
	differences := []Difference{}
	for _, section := range sections {
		before, after := section.of(earlier), section.of(later)
		all := maps.Clone(before)
		maps.Copy(all, after)
		for _, what := range slices.Sorted(maps.Keys(all)) {
			if before[what] != after[what] {
				differences = append(differences, Difference{section.name, what, before[what], after[what]})
			}
		}
	}
	return differences
}

func statementFacts(r *Report) facts {
	s := r.Statement
	f := facts{
		"verdict": s.Verdict, "kind": s.Kind, "signer": r.Signer.String(), "uah": s.UAH, "hooks": s.Hooks,
		"repository": s.Source.Repository, "commit": s.Source.Commit, "base": s.Source.Base, "tree": s.Source.Tree, "patch id": s.Source.PatchID,
		"gates left out": strings.Join(s.Omitted, ", "), "approvals": strconv.Itoa(len(r.Approvals)),
		"calls": fmt.Sprintf("%d allowed, %d asked, %d denied", s.Calls.Allowed, s.Calls.Asked, s.Calls.Denied),
	}
	f["confined"] = r.ConfinementInWords()
	if c := s.Cycle; c != nil {
		f["cycle"], f["reviewer"], f["corrections"] = c.ID, c.Reviewer, strconv.Itoa(c.Corrections)
		for _, worker := range c.Workers {
			f["worker "+worker.Name] = worker.Identity
		}
	}
	for plugin, digest := range s.Digests.Plugins {
		f["plugin "+plugin] = digest
	}
	return f
}

func gateFacts(r *Report) facts {
	f := facts{}
	for _, gate := range r.Contents.Result.Gates {
		f[gate.Name], f[gate.Name+" evidence"] = gate.Verdict, gate.Evidence
		for metric, value := range gate.Metrics {
			f[gate.Name+" "+metric] = strconv.FormatFloat(value, 'f', -1, 64)
		}
		for _, waiver := range gate.Waivers {
			f[gate.Name+" waiver: "+waiver.Reason] = "until " + waiver.Expires
		}
	}
	return f
}

func policyFacts(r *Report) facts {
	f := facts{}
	set, err := policies.Open(r.Contents.Files[bundle.PoliciesFile])
	if err != nil {
		return facts{"all": r.Statement.Digests.Policies}
	}
	for _, layer := range set.Layers() {
		for name, text := range layer.Files {
			f[layer.Dir+"/"+name] = fmt.Sprintf("%.6x", sha256.Sum256([]byte(text)))
		}
	}
	return f
}

func fileFacts(r *Report) facts {
	f := facts{}
	for _, file := range r.Changes() {
		f[file.Path] = fmt.Sprintf("+%d -%d (%.4x)", file.Added, file.Removed, sha256.Sum256([]byte(strings.Join(file.Lines, "\n"))))
	}
	return f
}

// flatten gives each field of a JSON document by its path. A list counts as one value.
func flatten(document []byte) facts {
	f := facts{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		if object, ok := value.(map[string]any); ok {
			for name, inner := range object {
				walk(strings.TrimPrefix(path+"."+name, "."), inner)
			}
		} else if encoded, _ := json.Marshal(value); value != nil && string(encoded) != "[]" {
			f[path] = string(encoded)
		}
	}
	var decoded any
	_ = json.Unmarshal(document, &decoded) // a member that is not there has no fields
	walk("", decoded)
	return f
}
