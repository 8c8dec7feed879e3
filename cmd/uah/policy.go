package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	register("policy", forSecurity, "Write, test, explain, back-test and ship Rego rules.", &policyCmd{})
}

type policyCmd struct {
	Explain policyExplainCmd `cmd:"" help:"Show what a command would do, and which rules object. It is not run."`
	List    policyListCmd    `cmd:"" help:"List the rules in force."`
	New     policyNewCmd     `cmd:"" help:"Start a rule, with its test cases."`
	Lint    policyLintCmd    `cmd:"" help:"Find rules that would never fire."`
	Test    policyTestCmd    `cmd:"" help:"Run Rego tests and command cases, with coverage."`
	Eval    policyEvalCmd    `cmd:"" help:"Decide an input, or answer a Rego query about it."`
	Schema  policySchemaCmd  `cmd:"" help:"Print the JSON Schema of a subject's input."`
	Replay  policyReplayCmd  `cmd:"" help:"Show which recorded decisions today's rules would change."`
	Suggest policySuggestCmd `cmd:"" help:"Print profile lines and table entries for the most frequent asks."`
	Build   policyBuildCmd   `cmd:"" help:"Make a signed OPA bundle from rules, data and a floor."`
	Pull    policyPullCmd    `cmd:"" help:"Fetch, verify and cache the profile's policy bundles."`
}

func (policyCmd) Help() string {
	return `Examples:

  uah policy explain -- 'terraform apply'
  uah policy new no-terraform
  uah policy test`
}

type policyExplainCmd struct {
	Command []string `arg:"" help:"A shell command line, after --; or mcp:SERVER/TOOL."`
	formatFlag
}

func (policyExplainCmd) Help() string {
	return "It exits with 0 if the command would be allowed, and with 1 if it would be denied or need a person."
}

func (c policyExplainCmd) Run(in *invocation) error {
	w, record, err := in.explain(commandLine(c.Command))
	if err != nil {
		return err
	}
	rules, err := w.Rules()
	if err != nil {
		return err
	}
	catalogue, err := rules.Policies.Rules()
	if err != nil {
		return err
	}
	explanation, err := term.Explain(record, catalogue)
	if err != nil {
		return err
	}
	if rules.Profile.Confines() && record.Decision.Outcome != policies.Deny {
		plan, err := planOf(in.ctx, w, commandLine(c.Command))
		if err != nil {
			return err
		}
		explanation.Plan = &plan
	}
	return refusedIf(record.Decision.Outcome != policies.Allow, c.print(in, explanation))
}

// commandLine takes one argument as a line, and several as words that the user's shell has already split.
func commandLine(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	quoted := make([]string, len(args))
	for i, arg := range args {
		var err error
		if quoted[i], err = syntax.Quote(arg, syntax.LangBash); err != nil {
			quoted[i] = strconv.Quote(arg)
		}
	}
	return strings.Join(quoted, " ")
}

func (in *invocation) explain(command string) (*engine.Worktree, policies.Record, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, policies.Record{}, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, policies.Record{}, err
	}
	call, err := engine.TypedCall(command, dir, own.Key{})
	if err != nil {
		return nil, policies.Record{}, err
	}
	record, err := w.Explain(in.ctx, call)
	return w, record, err
}

func (in *invocation) rules() (*engine.Rules, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, err
	}
	return w.Rules()
}

type policyListCmd struct {
	Subject string `help:"Only the rules about this subject, such as tool or gate."`
	formatFlag
}

func (c policyListCmd) Run(in *invocation) error {
	rules, err := in.rules()
	if err != nil {
		return err
	}
	list, err := rules.Policies.Rules()
	if err != nil {
		return err
	}
	if c.Subject != "" {
		if _, err := policies.Schema(c.Subject); err != nil {
			return err
		}
		list = slices.DeleteFunc(list, func(r policies.Rule) bool { return r.Subject != c.Subject })
	}
	return c.print(in, term.RuleList{Digest: rules.Policies.Digest(), Rules: list})
}

type policyEvalCmd struct {
	Query   string `arg:"" optional:"" help:"A query over the repository's own rules, such as input.effects.writes. Without one, the decision."`
	Command string `xor:"input" required:"" help:"Take the input from this command line."`
	Input   string `xor:"input" required:"" placeholder:"FILE" help:"Take the input from a JSON file, or - for standard input."`
	Subject string `default:"tool" help:"The question to decide."`
	Format  string `enum:"json" default:"json" hidden:""`
}

func (c policyEvalCmd) Run(in *invocation) error {
	rules, err := in.rules()
	if err != nil {
		return err
	}
	input, err := c.input(in)
	if err != nil {
		return err
	}
	if c.Query != "" {
		var own policies.Layer
		if layers := rules.Policies.Layers(); layers[len(layers)-1].Dir == engine.PoliciesDir {
			own = layers[len(layers)-1]
		}
		values, err := own.Evaluate(in.ctx, c.Query, input)
		if err != nil {
			return err
		}
		return in.out.JSON(term.QueryResults{Results: values})
	}
	record, err := rules.Policies.Decide(in.ctx, c.Subject, input)
	if err != nil {
		return err
	}
	return refusedIf(record.Decision.Outcome != policies.Allow, in.out.JSON(term.Decided{Decision: record.Decision}))
}

func (c policyEvalCmd) input(in *invocation) (json.RawMessage, error) {
	if _, err := policies.Schema(c.Subject); err != nil {
		return nil, err
	}
	if c.Input == "" {
		_, record, err := in.explain(c.Command)
		return record.Input, err
	}
	const maxInput = 64 << 20
	text, err := readTyped(c.Input, maxInput)
	if err != nil {
		return nil, err
	}
	var input map[string]json.RawMessage
	text = sdk.Text(text)
	if err = json.Unmarshal(text, &input); err == nil && len(input) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("%s must hold one JSON object: %w", c.Input, err)
	}
	// The output of "uah policy explain" holds the input in a field.
	if inner, ok := input["input"]; ok {
		return inner, nil
	}
	return text, nil
}

type policySchemaCmd struct {
	Subject string `arg:"" optional:"" default:"tool" help:"tool, gate, transition or another subject."`
}

func (c policySchemaCmd) Run(in *invocation) error {
	schema, err := policies.Schema(c.Subject)
	if err == nil {
		_, err = in.out.Write(schema)
	}
	return err
}
