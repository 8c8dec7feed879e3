package uah.builtin.tool

# METADATA
# title: halted
# description: A person has halted the session. No profile lifts that, and only a call that ends the turn passes.
# scope: rule
deny contains {
	"rule": "halted",
	"message": with_reason(sprintf("This session was halted by %s", [halt.by]), halt.reason),
	"next": "make no more calls; end your turn, and say what is left to do",
} if {
	halt := input.session.halt
	not ends_turn
}

# METADATA
# title: turned-down
# description: A call that a person turned down gets their reason. A minute after that, it may ask again.
# scope: rule
deny contains {
	"rule": "turned-down",
	"message": sprintf("This call was turned down by %s: %s", [refusal.by, refusal.reason]),
	"next": "do as they say, and do not get the same effect another way",
} if {
	refusal := input.turned_down
	told := object.get(refusal, "told", input.now)
	time.parse_rfc3339_ns(input.now) < time.parse_rfc3339_ns(told) + time.parse_duration_ns("1m")
}

# METADATA
# title: turned-down-earlier
# description: An agent that has gone on to other work is stopped once to hear the reason, since not all clients warn.
# scope: rule
deny contains {
	"rule": "turned-down-earlier",
	"message": sprintf("Your request for %q was turned down by %s: %s", [refusal.text, refusal.by, refusal.reason]),
	"next": "this call was stopped only so that you read that; make it again if it still fits what they say",
} if {
	refusals := input.session.turned_down
	some refusal in refusals
	refusal.reason != object.get(input, ["turned_down", "reason"], "")
}

# In some clients an agent or a subagent cannot finish without one of these.
ends_turn if {
	input.call.kind == "bookkeeping"
	input.call.tool in {"StructuredOutput", "complete_task", "report_agent_job_result", "task_complete", "update_goal"}
}

with_reason(what, "") := sprintf("%s.", [what])

with_reason(what, reason) := sprintf("%s: %s", [what, reason]) if reason != ""
