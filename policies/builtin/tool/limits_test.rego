package uah.builtin.tool_test

import data.uah.builtin.tool

limited(limits, so_far, delegates, mode) := decision if {
	used := object.union({"calls": 0, "seconds": 0, "subagents": 0, "depth": 0, "limits": limits}, so_far)
	decision := tool.decision with input as {
		"call": {"delegates": delegates}, "session": used,
		"effects": {"facts": {}}, "permissions": {"mode": mode},
	}
}

over(limits, so_far, delegates) := {reason.rule | some reason in limited(limits, so_far, delegates, "enforce").deny}

test_each_total_refuses_at_its_limit_and_not_before if {
	over({"calls": 3}, {"calls": 2}, false) == set()
	over({"calls": 3}, {"calls": 3}, false) == {"limit-calls"}
	over({"time": "1m"}, {"seconds": 59}, false) == set()
	over({"time": "1m"}, {"seconds": 60}, false) == {"limit-time"}
	over({"tokens": 100}, {"tokens": 99}, false) == set()
	over({"tokens": 100}, {"tokens": 100}, false) == {"limit-tokens"}
}

test_the_limit_on_subagents_refuses_only_one_more if {
	over({"subagents": 2}, {"subagents": 1}, true) == set()
	over({"subagents": 2}, {"subagents": 2}, false) == set()
	over({"subagents": 2}, {"subagents": 2}, true) == {"limit-subagents"}
}

test_work_is_handed_down_no_further_than_the_limit if {
	over({"depth": 1}, {"depth": 0}, true) == set()
	over({"depth": 1}, {"depth": 1}, false) == set()
	over({"depth": 1}, {"depth": 1}, true) == {"limit-depth"}
	over({"depth": 1}, {"depth": 2}, false) == {"limit-depth"}
}

test_a_limit_says_what_to_do_instead if {
	some reason in limited({"subagents": 0}, {}, true, "enforce").deny
	startswith(reason.next, "do the work without another subagent; a person can raise session: limits: subagents")
	some other in limited({"calls": 1}, {"calls": 1}, false, "enforce").deny
	startswith(other.next, "stop, and say")
}

test_tokens_that_were_not_reported_are_said_to_be_unchecked if {
	{reason.rule | some reason in limited({"tokens": 1}, {}, false, "enforce").warn} == {"limit-unchecked"}
	limited({"tokens": 2}, {"tokens": 1}, false, "enforce").warn == set()
	limited({}, {}, false, "enforce").warn == set()
}

test_a_limit_only_warns_while_observing if {
	observed := limited({"calls": 1}, {"calls": 1}, false, "observe")
	[count(observed.deny), count(observed.warn)] == [0, 1]
	limited({"calls": 1}, {"calls": 1}, false, "enforce").warn == set()
}
