package uah.builtin.transition

_order := ["inspect", "plan", "design", "implement", "test", "verify", "review", "document", "capitalise"]

_on_path contains state if some state in array.concat(input.cycle.states, ["implement", "verify", "capitalise"])

# Only a reviewer can meet such a criterion, whatever the profile leaves out.
_on_path contains "review" if input.goal.acceptance[_].review

path := [state | some state in _order; state in _on_path]

reviewed if "review" in _on_path

_following := [state |
	some here, input.state in _order
	some state in array.slice(_order, here + 1, count(_order))
	state in _on_path
][0]

_working := {"correction"} | {state | some state in _order}

_live := _working | {"paused", "blocked"}

# _starts_from holds the states of each action that is not taken from just any working state.
_starts_from := {
	"start": {"none", "archived", "failed"},
	"review": {"review"},
	"close": {"capitalise"},
	"resume": _live | {"closed"},
	"release": _live,
	"amend": _live,
	"abort": _live,
}

in_place if input.state in object.get(_starts_from, input.action, _working)

# With nothing between them, closing is itself the way out of verify.
in_place if [input.action, input.state, _following] == ["close", "verify", "capitalise"]

advancing if {
	input.action == "advance"
	in_place
}

closing if {
	input.action == "close"
	in_place
}

_fixed_ends := {"pause": "paused", "block": "blocked", "abort": "failed"}

to := "failed" if {
	costs_correction
	input.cycle.corrections >= input.goal.limits.corrections
} else := "correction" if {
	costs_correction
} else := "review" if {
	back_to_review
} else := "implement" if {
	[input.action, input.state] == ["advance", "correction"]
} else := _following if {
	input.action in {"advance", "review"}
} else := path[0] if {
	input.action == "start"
} else := "closed" if {
	input.action == "close"
} else := input.cycle.interrupted if {
	input.action == "resume"
	input.state in {"paused", "blocked"}
} else := object.get(_fixed_ends, input.action, input.state)

default holds := false

# A reviewer hands the lock back with the verdict.
holds if {
	to in _working
	not input.action in {"release", "review"}
}

default _way_on := "uah cycle status"

_way_on := command("start") if {
	input.state in _starts_from.start
} else := command("resume") if {
	input.state in {"paused", "blocked"}
} else := command("close") if {
	input.state in {"capitalise", "closed"}
}

# METADATA
# title: state
# description: Each command belongs to some states, and no state is left out.
deny contains {"rule": "state", "message": message, "next": _way_on} if {
	not in_place
	message := object.get(
		{"none": "No cycle has been started here."}, input.state,
		sprintf("Cycle %s is in the state %s, where it cannot %s.", [input.cycle.id, input.state, input.action]),
	)
}

# METADATA
# title: state
# description: A review is left by its verdict, and capitalise by closing.
deny contains {"rule": "state", "message": message, "next": _way_on} if {
	advancing
	not back_to_review
	message := {
		"review": "Only a reviewer's verdict leaves review.",
		"capitalise": "There is no state to advance to: the cycle is ready to close.",
	}[input.state]
}

# METADATA
# title: moved
# description: A command that is sent twice at once must not take two steps.
deny contains {"rule": "moved", "message": message, "next": "uah cycle status"} if {
	advancing
	input.request.from != input.state
	message := sprintf("Another command moved the cycle from %s to %s meanwhile.", [input.request.from, input.state])
}

# METADATA
# title: no-goal
# description: A cycle works towards a goal.
deny contains {"rule": "no-goal", "message": "This worktree has no goal.", "next": "uah goal new"} if {
	input.action in {"start", "amend"}
	in_place
	not input.goal
}
