package report

import "github.com/universal-agent-harness/uah/evidence/internal/bundle"

// maxUnseenFiles is how many files are named. All are counted.
const maxUnseenFiles = 100

// Hooks is how much of the work the hooks saw. The statement's own "hooks" speaks only of the calls that they did see.
type Hooks struct {
	// Calls counts the agents' calls.
	Calls int `json:"calls"`
	// Changed counts the files of the change, and Unseen those that no call said it would write.
	Changed     int      `json:"changed"`
	Unseen      int      `json:"unseen"`
	UnseenFiles []string `json:"unseen_files"`
	// UnseenWorkers handed in work of which no call was seen.
	UnseenWorkers []string `json:"unseen_workers"`
	// UncheckedStops counts the turns that ended in spite of an objection, or that could not be checked.
	UncheckedStops int `json:"unchecked_stops"`
}

// SeenByHooks holds the calls of contents that have no faults against their change.
func SeenByHooks(c bundle.Contents) *Hooks {
	watched := &c.Story.Watched
	hooks := &Hooks{Calls: watched.Calls, UnseenFiles: []string{}, UnseenWorkers: watched.UnseenProducers(), UncheckedStops: c.Story.UncheckedStops}
	for _, file := range changedFiles(c.Files[bundle.DiffFile]) {
		hooks.Changed++
		if watched.Wrote(file) {
			continue
		}
		hooks.Unseen++
		if len(hooks.UnseenFiles) < maxUnseenFiles {
			hooks.UnseenFiles = append(hooks.UnseenFiles, file)
		}
	}
	return hooks
}

// HookStanding is the statement's word on the hooks, narrowed where they saw only part of the work.
func (r *Report) HookStanding() string {
	if h := r.Hooks; r.Statement.Calls.Total() > 0 && (h.Unseen > 0 || len(h.UnseenWorkers) > 0) {
		return r.Statement.Hooks + ", for the part of the work that they saw"
	}
	return r.Statement.Hooks
}
