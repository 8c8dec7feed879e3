package uah.builtin.tool_test

halted(reason) := {"session": {"halt": {"by": "sam", "reason": reason}}}

halted_call(kind, name) := object.union(halted(""), {"call": {"kind": kind, "tool": name}})

test_a_halted_session_is_denied_and_told_why if {
	decided(halted("wrong branch")).deny == {{
		"rule": "halted",
		"message": "This session was halted by sam: wrong branch",
		"next": "make no more calls; end your turn, and say what is left to do",
	}}
	{reason.message | some reason in decided(halted("")).deny} == {"This session was halted by sam."}
	rulings({"session": {"calls": 1}}) == {}
}

test_no_profile_lifts_a_halt if {
	every permissions in [{"mode": "observe"}, {"rules": {"halted": "allow"}}, {"tools": {"*": 0}}] {
		rulings(permitted(halted(""), permissions)) == {"halted": "deny"}
	}
}

test_a_halted_agent_may_end_its_turn if {
	every name in ["StructuredOutput", "complete_task", "report_agent_job_result", "task_complete", "update_goal"] {
		rulings(halted_call("bookkeeping", name)) == {}
	}
}

test_no_other_tool_passes_for_one_that_ends_a_turn if {
	rulings(halted_call("bookkeeping", "Task")) == {"halted": "deny"}
	rulings(halted_call("mcp", "task_complete")) == {"halted": "deny"}
}

asked_again(more) := {
	"now": "2030-01-01T10:01:00Z",
	"turned_down": object.union({"by": "sam", "reason": "not today"}, more),
}

test_a_call_that_was_turned_down_gets_the_reason if {
	decided(asked_again({})).deny == {{
		"rule": "turned-down",
		"message": "This call was turned down by sam: not today",
		"next": "do as they say, and do not get the same effect another way",
	}}
}

test_it_may_ask_again_a_minute_after_it_was_told if {
	rulings(asked_again({"told": "2030-01-01T10:00:01Z"})) == {"turned-down": "deny"}
	rulings(asked_again({"told": "2030-01-01T10:00:00Z"})) == {}
}

test_any_other_call_hears_the_reason_too if {
	refusal := {"request": "7f3a9c21", "text": "Bash: npm publish", "by": "sam", "reason": "not today"}
	decided({"session": {"turned_down": [refusal]}}).deny == {{
		"rule": "turned-down-earlier",
		"message": `Your request for "Bash: npm publish" was turned down by sam: not today`,
		"next": "this call was stopped only so that you read that; make it again if it still fits what they say",
	}}
	rulings(object.union(asked_again({}), {"session": {"turned_down": [refusal]}})) == {"turned-down": "deny"}
}
