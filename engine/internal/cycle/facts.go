package cycle

import (
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	subject = "transition"
	// maxListed is how many paths of one kind a decision is shown, and so keeps.
	maxListed = 200
)

// facts is the input of the transition policies. docs/cycle.md describes it.
type facts struct {
	Now     time.Time      `json:"now"`
	Action  journal.Action `json:"action"`
	State   string         `json:"state"`
	Request struct {
		Note     string            `json:"note"`
		Rollback string            `json:"rollback"`
		Verdict  string            `json:"verdict"`
		Answers  map[string]string `json:"answers"`
		// From is the state in which the command began, and Measured whether it has run the gates.
		From     string `json:"from"`
		Measured bool   `json:"measured"`
	} `json:"request"`
	Worker struct {
		Name     string `json:"name"`
		Identity string `json:"identity"`
		Runtime  string `json:"runtime"`
		// Bound is the name that a hook tied the caller's session to.
		Bound string `json:"bound,omitempty"`
	} `json:"worker"`
	Lock  Lock       `json:"lock"`
	Goal  *goalFacts `json:"goal,omitempty"`
	Cycle struct {
		ID          string   `json:"id"`
		States      []string `json:"states"`
		Interrupted string   `json:"interrupted"`
		Corrections int      `json:"corrections"`
		Producers   []string `json:"producers"`
		Rollback    string   `json:"rollback"`
		Submitted   string   `json:"submitted"`
		OpenTodos   int      `json:"open_todos"`
	} `json:"cycle"`
	Work     *workFacts     `json:"work,omitempty"`
	Baseline *journal.Tests `json:"baseline,omitempty"`
	Proof    *journal.Proof `json:"proof,omitempty"`
	Review   *reviewFacts   `json:"review,omitempty"`
}

type goalFacts struct {
	ID         string          `json:"id"`
	Outcome    string          `json:"outcome"`
	Acceptance []cue.Criterion `json:"acceptance"`
	Limits     any             `json:"limits"`
}

type workFacts struct {
	journal.Work
	Branch        string       `json:"branch"`
	Changed       []string     `json:"changed"`
	Uncommitted   []string     `json:"uncommitted"`
	UncommittedIn string       `json:"uncommitted_in,omitempty"`
	OutOfScope    []string     `json:"out_of_scope"`
	FrozenChanged []string     `json:"frozen_changed"`
	GoalChanged   bool         `json:"goal_changed"`
	TestSources   *testSources `json:"test_sources,omitempty"`
}

type reviewFacts struct {
	journal.Review
	Worker   string `json:"worker"`
	Identity string `json:"identity"`
	Content  string `json:"content"`
}

// ruling is the detail of the built-in decision.
type ruling struct {
	To string `json:"to"`
	// Holds says whether the worker has the lock afterwards.
	Holds bool     `json:"holds"`
	Path  []string `json:"path"`
	// Measure asks for a run of the gates, and for the question to be put again.
	Measure  bool              `json:"measure"`
	Setbacks []policies.Reason `json:"setbacks"`
	// Wanted describes the artefact that the step records.
	Wanted string `json:"wanted"`
	// Command takes the step, and First mends the most urgent reason against it.
	Command string `json:"command"`
	First   string `json:"first"`
}

func (t *turn) facts() facts {
	s := t.state
	f := facts{Now: t.now, Action: t.Action, State: s.Name, Lock: t.lock, Proof: s.proof}
	f.Request.Note, f.Request.Rollback, f.Request.Verdict = t.Note, t.Rollback, t.Verdict
	f.Request.Answers, f.Request.From, f.Request.Measured = t.answers(), t.from, t.check != nil
	f.Worker.Name, f.Worker.Identity, f.Worker.Runtime, f.Worker.Bound = t.Worker, t.who.identity, t.who.runtime, t.who.bound
	f.Cycle.ID, f.Cycle.States, f.Cycle.Interrupted = s.ID, listed(t.rules.Profile.Cycle.States), s.interrupted
	f.Cycle.Corrections, f.Cycle.Producers, f.Cycle.Submitted = s.Corrections, listed(s.Producers), s.submitted
	f.Cycle.Rollback = s.Rollback
	for _, item := range s.todo {
		if !item.Done {
			f.Cycle.OpenTodos++
		}
	}
	if goal := t.rules.Goal; goal != nil {
		redacted := rules.RedactGoal(goal)
		f.Goal = &goalFacts{goal.ID, redacted.Outcome, redacted.Acceptance, goal.Limits}
	}
	if v := t.survey; v != nil {
		f.Work = &workFacts{
			Work: v.Work, Branch: home.Redact(t.Repo.Branch()), Changed: listed(pathsOf(v.changes)), Uncommitted: listed(v.uncommitted),
			OutOfScope: listed(v.outOfScope), FrozenChanged: listed(v.frozenChanged), GoalChanged: v.goalChanged, TestSources: v.testSources,
			UncommittedIn: home.Redact(v.uncommittedIn),
		}
	}
	if s.baseline != nil {
		f.Baseline = &s.baseline.Tests
	}
	if r := s.review; r != nil {
		f.Review = &reviewFacts{*r.Review, r.Worker, r.Identity, r.Work.Content}
	}
	return f
}

// answers lets a review's note answer every criterion, unless some are answered one by one.
func (t *turn) answers() map[string]string {
	answers := map[string]string{}
	for id, answer := range t.Answers {
		answers[id] = home.RedactTyped(answer)
	}
	if len(answers) > 0 || t.Action != journal.ActionReview || t.Note == "" || t.rules.Goal == nil {
		return answers
	}
	for _, criterion := range t.rules.Goal.Acceptance {
		if criterion.Review != "" {
			answers[criterion.ID] = t.Note
		}
	}
	return answers
}

// listed is never nil, since Rego cannot count null.
func listed(names []string) []string {
	shown := make([]string, min(len(names), maxListed))
	for i := range shown {
		shown[i] = home.Redact(names[i])
	}
	return shown
}
