package uah.builtin.transition

# METADATA
# title: reviewer-produced
# description: No worker certifies itself.
deny contains {"rule": "reviewer-produced", "message": message, "next": "uah cycle status"} if {
	_reviewing
	_produced(input.worker.name)
	message := sprintf("%s produced this work: another worker, in a fresh session, must review it.", [input.worker.name])
}

# METADATA
# title: review-unanswered
# description: A verdict has its reasons, and an approval answers every review criterion.
deny contains {"rule": "review-unanswered", "message": message, "next": own_command} if {
	_reviewing
	input.request.note == ""
	count(input.request.answers) == 0
	message := "A verdict needs a --note: what you checked, and what you found."
}

deny contains {"rule": "review-unanswered", "message": message, "next": next} if {
	approving
	count(input.request.answers) > 0
	some criterion in _unanswered(input.request.answers)
	message := sprintf("Criterion %s has no answer: %s", [criterion.id, criterion.review])
	next := sprintf("%s --answer %s='how it is met'", [own_command, criterion.id])
}

# METADATA
# title: changed-in-review
# description: Whoever changes the work is a producer, and must put it forward again.
deny contains {"rule": "changed-in-review", "message": message, "next": _resubmit} if {
	approving
	_changed_in_review
	message := "The work has changed since it was put up for review."
}

# METADATA
# title: review-stale
# description: Closure needs an approval, by someone who did not produce it, of all but the documentation.
deny contains {"rule": "review-stale", "message": _lapsed, "next": command("advance")} if {
	closing
	reviewed
	not _review_holds
}

# METADATA
# title: changes-asked
# description: A review that asks for changes sends the work back, and costs a correction.
# scope: rule
setbacks contains {"rule": "changes-asked", "message": "The reviewer asks for changes."} if {
	_reviewing
	input.request.verdict == "changes"
}

setbacks contains {"rule": "review-stale", "message": _lapsed} if _must_review_again

_reviewing if {
	input.action == "review"
	in_place
}

approving if {
	_reviewing
	input.request.verdict == "approve"
}

_produced(worker) if {
	some producer in input.cycle.producers
	same(producer, worker)
}

_unanswered(answers) := [criterion |
	some criterion in input.goal.acceptance
	criterion.review
	object.get(answers, criterion.id, "") == ""
]

_changed_in_review if {
	input.state == "review"
	not input.work.content == input.cycle.submitted
}

_resubmit := command("release") if {
	same(input.lock.holder, input.worker.name)
} else := command_for("advance", input.cycle.producers[count(input.cycle.producers) - 1])

_review_holds if {
	input.review.verdict == "approve"
	input.review.content == input.work.content
	count(_unanswered(input.review.answers)) == 0
	not lower(input.review.worker) in {lower(producer) | some producer in input.review.producers}
}

back_to_review if {
	advancing
	_changed_in_review
}

back_to_review if _must_review_again

_lapsed := "No review covers the work as it is now: more than documentation has changed, or the rules have."

_must_review_again if {
	advancing
	reviewed
	input.state in {"document", "capitalise"}
	not _review_holds
}
