package telemetry

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/cyclestate"
)

// Names that start with gen_ai are those of OpenTelemetry's semantic conventions for generative AI.
const operationName = "gen_ai.operation.name"

func (r *reading) call(ctx context.Context) error {
	call := r.payload
	own := attributes{
		operationName: "execute_tool", "gen_ai.tool.name": call.Tool, "gen_ai.tool.call.id": cmp.Or(call.CallID, call.Request),
		"uah.call.request": call.Request, "uah.call.summary": call.Summary, "uah.outcome": call.Outcome, "uah.call.finished": false,
	}
	end := call.Time
	switch result, settled, err := r.resultOf(ctx); {
	case err != nil:
		return err
	case result != nil:
		if end, own["uah.call.finished"] = result.Time, true; result.Failed {
			own[failure] = "tool_error"
		}
	case call.Error != "":
		own[failure] = "undecided"
	case call.Outcome == "deny":
		own[failure] = "denied"
	case !settled && time.Since(call.Time).Abs() < r.Patience:
		return errRunning
	}
	r.about = spanID(r.event.Hash)
	r.span(operation("execute_tool", call.Tool), r.about, r.parent, call.Time, end, own)
	return nil
}

// resultOf finds the call's result. Unless ids tell them apart, it will never have one once the same call has been made again.
func (r *reading) resultOf(ctx context.Context) (_ *journal.Result, settled bool, _ error) {
	const lookAhead = 64
	filter := journal.Filter{Kinds: []string{journal.KindCall, journal.KindResult}, Key: r.payload.Request, After: r.event.Seq, Limit: lookAhead}
	if filter.Key == "" || r.payload.Outcome == "deny" {
		return nil, true, nil
	}
	for e, err := range r.Journal.Events(ctx, filter) {
		var next journal.Result
		if err == nil {
			err = e.Decode(&next)
		}
		switch {
		case err != nil:
			return nil, false, err
		case next.Session != r.payload.Session:
		case next.ID != r.payload.CallID && next.ID != "" && r.payload.CallID != "":
		case e.Kind == journal.KindResult:
			return &next, true, nil
		default:
			return nil, true, nil
		}
	}
	return nil, false, nil
}

// step ends the state that it leaves, and the cycle if that is over.
func (r *reading) step() {
	step, was := r.payload.Step, r.cycle
	r.cycle.follow(r.event.Seq, step)
	if step.To == was.entered.To || cyclestate.Final(was.entered.To) {
		return
	}
	root := spanID(r.first, step.Cycle)
	if state := was.entered.To; state != "" {
		r.span(operation("state", state), r.parent, root, was.entered.Time, step.Time, attributes{"uah.cycle.state": state, "uah.cycle.next_state": step.To})
	}
	if !cyclestate.Final(step.To) {
		return
	}
	goal := step.Cycle
	if origin := r.cycle.start.Origin; origin != nil {
		goal = origin.Goal
	}
	own := attributes{operationName: "invoke_workflow", "gen_ai.workflow.name": goal, "uah.cycle.state": step.To, "gen_ai.agent.name": nil, "gen_ai.conversation.id": nil}
	if step.To == "failed" {
		own[failure] = "failed"
	}
	r.span(operation("invoke_workflow", goal), root, "", r.cycle.start.Time, step.Time, own)
}

func (r *reading) gates() error {
	var check journal.Check
	var result gates.Result
	if err := cmp.Or(r.event.Decode(&check), json.Unmarshal(check.Result, &result)); err != nil {
		return err
	}
	r.about = spanID(r.event.Hash)
	began := check.Time
	for _, gate := range result.Gates {
		ran := cmp.Or(check.Ran[gate.Name], journal.Interval{Start: check.Time, End: check.Time})
		own := evaluation(gate.Name, gate.Verdict)
		for name, value := range gate.Metrics {
			own["uah.gate.metric."+name] = value
		}
		if r.span(operation("gate", gate.Name), spanID(r.event.Hash, gate.Name), r.about, ran.Start, ran.End, own); ran.Start.Before(began) {
			began = ran.Start
		}
	}
	r.span("gate check", r.about, r.parent, began, check.Time, evaluation("", result.Verdict).with(attributes{"uah.tree": result.Tree}))
	return nil
}

func evaluation(name string, verdict gates.Verdict) attributes {
	own := attributes{"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.label": verdict.String()}
	if verdict == gates.Fail || verdict == gates.Error {
		own[failure] = verdict.String()
	}
	return own
}

func (r *reading) turn() error {
	var turn journal.Turn
	if err := r.event.Decode(&turn); err != nil {
		return err
	}
	own := attributes{operationName: "invoke_agent", "uah.turn.role": turn.Role, "uah.turn.ending": turn.Ending}
	if turn.Ending != "done" {
		own[failure] = turn.Ending
	}
	for name, tokens := range map[string]*float64{"gen_ai.usage.input_tokens": turn.InputTokens, "gen_ai.usage.output_tokens": turn.OutputTokens} {
		if tokens != nil {
			own[name] = int64(*tokens)
		}
	}
	if turn.CostUSD != nil {
		own["uah.usage.cost_usd"] = *turn.CostUSD
	}
	began := turn.Time.Add(-time.Duration(turn.Seconds * float64(time.Second)))
	r.span(operation("invoke_agent", turn.Worker), spanID(r.event.Hash), r.parent, began, turn.Time, own)
	return nil
}

// session is the root of the calls that it made outside a cycle. One that is taken up again ends twice, and has one root.
func (r *reading) session(ctx context.Context) error {
	began := r.payload.Time
	for e, err := range r.Journal.Events(ctx, journal.Filter{Kinds: []string{journal.KindSessionStart, journal.KindSessionEnd}, Key: r.payload.Session}) {
		if err != nil || r.payload.Session == "" || e.Kind == journal.KindSessionEnd && e.Seq < r.event.Seq {
			return err
		}
		if at := e.Gist().Time; at.Before(began) {
			began = at
		}
		if e.Seq == r.event.Seq {
			break
		}
	}
	r.trace, r.about = r.sessionIDs()
	r.span(operation("invoke_agent", cmp.Or(r.payload.Worker, r.payload.Runtime)), r.about, "", began, r.payload.Time, attributes{operationName: "invoke_agent"})
	return nil
}
