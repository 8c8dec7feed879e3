// Package plan derives what a command may do. Rego gives a [Result] in terms that name no machine,
// and a [Site] turns that into the paths and variables that the launcher takes.
package plan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// Subject is the question that the policies are asked.
const Subject = "plan"

const inputVersion = 1

// What a plan is for.
const (
	ForCall    = "call"
	ForGate    = "gate"
	ForAgent   = "agent"
	ForProgram = "program"
	ForHelper  = "helper"
	ForChannel = "channel"
)

// Input is what the plan's policies see. policies/schema/plan/input.json describes it.
type Input struct {
	Version int    `json:"version"`
	Edition int    `json:"edition"`
	Purpose string `json:"purpose"`
	// Tier is the best that canaries proved on this machine.
	Tier string `json:"tier"`
	// Demanded is true for "uah exec", which confines whatever the edition.
	Demanded    bool            `json:"demanded,omitempty"`
	Reviewing   bool            `json:"reviewing,omitempty"`
	Confine     cue.Confine     `json:"confine"`
	Permissions cue.Permissions `json:"permissions"`
	Goal        *Goal           `json:"goal,omitempty"`
	Git         Git             `json:"git"`
	Call        *Call           `json:"call,omitempty"`
	Program     *Program        `json:"program,omitempty"`
	// Granted lists the denials of this call's earlier runs that a person has approved.
	Granted []journal.Denial `json:"granted"`
}

// Goal is what the goal keeps from changing.
type Goal struct {
	Frozen  cue.Globs `json:"frozen,omitempty"`
	Exclude cue.Globs `json:"exclude,omitempty"`
}

// Git is what git's configuration says.
type Git struct {
	Signs bool `json:"signs,omitempty"`
	Husky bool `json:"husky,omitempty"`
}

// Call is a call that was let through, with the effects that it was judged by.
type Call struct {
	// Approved says that a person said yes to it.
	Approved         bool     `json:"approved,omitempty"`
	ApprovedPrograms []string `json:"approved_programs,omitempty"`
	// Uncovered lists what undo does not hold, apart from build output.
	Uncovered []string            `json:"uncovered,omitempty"`
	Runs      []Run               `json:"runs"`
	Reads     []string            `json:"reads,omitempty"`
	Writes    []string            `json:"writes,omitempty"`
	Hosts     []string            `json:"hosts,omitempty"`
	Facts     map[string][]string `json:"facts,omitempty"`
	Untrusted *Untrusted          `json:"untrusted,omitempty"`
}

// Run is one program of a call.
type Run struct {
	Program string   `json:"program"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Does    []string `json:"does"`
	Path    string   `json:"path,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Remote  string   `json:"remote,omitempty"`
}

// Program is a program that a confined command has started, and that asks for a launch of its own.
type Program struct {
	Run Run `json:"run"`
	// Outcome and Rules are what the tool policies say of it as a call.
	Outcome policies.Outcome `json:"outcome"`
	Rules   []string         `json:"rules"`
	// Line holds the runs of this program in the call that was judged.
	Line         []Run `json:"line"`
	LineApproved bool  `json:"line_approved,omitempty"`
	// LineLimited says that the line has an unknown program.
	LineLimited bool `json:"line_limited,omitempty"`
	// Variables names those that were set for it, and IdleEditors those of them that name an editor which does nothing.
	Variables   []string `json:"variables,omitempty"`
	IdleEditors []string `json:"idle_editors,omitempty"`
	// Foreign says that it runs in a repository whose configuration no plan protects.
	Foreign bool      `json:"foreign,omitempty"`
	Git     *GitWords `json:"git,omitempty"`
}

// GitWords is a git command line, taken apart.
type GitWords struct {
	// Settings holds the keys that it sets, and any option before the subcommand that is not understood.
	Settings []string `json:"settings"`
	// Args holds the options after the subcommand.
	Args []string `json:"args"`
}

// NewInput starts the input for a command under a profile and, if there is one, a goal.
func NewInput(purpose, tier string, profile cue.Profile, goal *cue.Goal) Input {
	in := Input{
		Version: inputVersion, Edition: max(profile.Edition, 1), Purpose: purpose, Tier: tier,
		Confine: profile.Confine, Permissions: profile.Permissions, Granted: []journal.Denial{},
	}
	if goal != nil {
		in.Goal = &Goal{Frozen: goal.Frozen.Readings(own.Key{}), Exclude: goal.Scope.Exclude.Readings(own.Key{})}
	}
	return in
}

// CallOf takes a call's effects from the input of its recorded decision.
func CallOf(decision policies.Record, approved bool) (*Call, error) {
	var input struct {
		Effects          Call                         `json:"effects"`
		ApprovedPrograms []string                     `json:"approved_programs"`
		Undo             struct{ Uncovered []string } `json:"undo"`
		Guards           struct{ Untrusted bool }
		Session          struct{ Untrusted, Hosts, Written []string }
	}
	if err := json.Unmarshal(decision.Input, &input); err != nil {
		return nil, fmt.Errorf("read the call's decision: %w", err)
	}
	call := input.Effects
	call.Approved, call.ApprovedPrograms = approved, input.ApprovedPrograms
	call.Uncovered = input.Undo.Uncovered
	if session := input.Session; input.Guards.Untrusted && len(session.Untrusted) > 0 {
		call.Untrusted = &Untrusted{Sources: session.Untrusted, Hosts: session.Hosts, Written: session.Written}
	}
	return &call, nil
}

// Result is a plan as the policies give it. policies/builtin/plan says what each list means.
type Result struct {
	Tier string `json:"tier"`
	Why  string `json:"why"`

	Write    []string `json:"write"`
	ReadOnly []string `json:"read_only"`
	Grant    []string `json:"grant"`
	Change   []string `json:"change"`
	Protect  []string `json:"protect"`

	Secret      []string `json:"secret"`
	Read        []string `json:"read"`
	OwnSettings []string `json:"own_settings"`
	Hide        []string `json:"hide"`
	Sockets     []string `json:"sockets"`

	Env   []string          `json:"env"`
	Scrub []string          `json:"scrub"`
	Set   map[string]string `json:"set"`
	Pass  []string          `json:"pass"`

	Network string   `json:"network"`
	Hosts   []string `json:"hosts"`

	Serve    []string            `json:"serve"`
	Withheld map[string][]string `json:"withheld"`
	Unknown  []string            `json:"unknown"`
	Channel  struct {
		Command  string            `json:"command"`
		Flags    map[string]string `json:"flags"`
		Operands string            `json:"operands"`
	} `json:"channel"`
}

// Decided is a plan with the decision that gave it.
type Decided struct {
	Input  Input
	Record policies.Record
	Result Result
	// Policies is the set that decided. It is nil for a plan that was read back.
	Policies *policies.Set
}

// Decide puts the input to the policies. The record's outcome says whether the command may start.
func Decide(ctx context.Context, set *policies.Set, input Input) (*Decided, error) {
	if layers := set.Layers(); layers[0].Files["builtin/plan/decision.rego"] == "" {
		set = policies.New(layers[1:]...) // a cycle froze these rules before there were plans
	}
	record, err := set.Decide(ctx, Subject, input)
	if err != nil {
		return nil, err
	}
	decided := &Decided{Input: input, Record: record, Policies: set}
	if err := json.Unmarshal(record.Decision.Detail, &decided.Result); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	return decided, nil
}

// Recorded reads a plan back from the journal.
func Recorded(record policies.Record) (*Decided, error) {
	decided := &Decided{Record: record}
	err := json.Unmarshal(record.Input, &decided.Input)
	if err == nil {
		err = json.Unmarshal(record.Decision.Detail, &decided.Result)
	}
	if err != nil {
		return nil, fmt.Errorf("read the recorded plan: %w", err)
	}
	return decided, nil
}

// Digest is the SHA-256 of the result.
func (d *Decided) Digest() string {
	sum := sha256.Sum256(d.Record.Decision.Detail)
	return hex.EncodeToString(sum[:])
}
