package uah.builtin.gate

merge_commits := input.change.commits if input.plugin == "merge-condition"

# METADATA
# title: records-not-fetched
# description: Without the records, an agent's commit would pass as one of unknown origin.
unmeasured contains {"rule": "records-not-fetched", "message": message, "next": next} if {
	input.plugin == "merge-condition"
	input.change.records_unfetched
	message := "this clone has no refs/notes/uah, so no commit's origin can be known"
	next := "git fetch origin refs/notes/uah:refs/notes/uah"
}

# METADATA
# title: commits-not-fetched
# description: A commit that a shallow clone lacks may be an agent's.
unmeasured contains {"rule": "commits-not-fetched", "message": message, "next": "git fetch --unshallow"} if {
	input.plugin == "merge-condition"
	input.change.shallow
	message := "this shallow clone lacks some of the change's commits"
}

# METADATA
# title: agent-unconfined
# description: With merge.require_confined, each command of an agent's session must have run confined.
deny contains {"rule": "agent-unconfined", "message": message} if {
	input.config.require_confined
	some commit in merge_commits
	some found in commit.records
	found.record.commands > 0
	not found.record.tier in {"runtime", "basic", "full"}
	message := sprintf("%s: its %s session ran a command unconfined", [commit_label(commit), found.record.runtime])
}

# METADATA
# title: record-missing
# description: Work with no verified record cannot show that it ran confined, so withholding one gains nothing.
deny contains {"rule": "record-missing", "message": message, "next": next} if {
	input.config.require_confined
	some commit in merge_commits
	must_be_recorded(commit)
	unrecorded := sort({path | some path in commit.paths} - recorded_paths(commit))
	files := concat("", [unrecorded[0], more(count(unrecorded) - 1)])
	message := sprintf("%s: no verified record shows that %s was written confined", [commit_label(commit), files])
	next := "push the commit's record, and list its key under merge.record_keys on the base branch"
}

# METADATA
# title: declared-unrecorded
# description: With merge.require_review, a review does not make up for the record that an agent's commit lacks.
deny contains {"rule": "declared-unrecorded", "message": message, "next": next} if {
	change_is_reviewed
	some commit in merge_commits
	commit.origin == "declared"
	paths := sort({path | some path in input.config.review_paths} & agent_paths(commit))
	message := sprintf("%s: no verified record covers %s", [commit_label(commit), paths[0]])
	next := "push the commit's record, and list its key under merge.record_keys on the base branch"
}

# METADATA
# title: review-required
# description: With merge.require_review, an agent's work on those paths needs a person's signed review of the change.
deny contains {"rule": "review-required", "message": message, "next": next} if {
	not change_is_reviewed
	some commit in merge_commits
	paths := sort({path | some path in input.config.review_paths} & agent_paths(commit))
	files := concat("", [paths[0], more(count(paths) - 1)])
	message := sprintf("%s: %s needs a person's signed review", [commit_label(commit), files])
	next := "ask a person whose key is in approvals.keys to review this branch, and run: uah review"
}

must_be_recorded(commit) if commit.origin == "declared"

must_be_recorded(_) if input.config.refuse_unknown

change_is_reviewed if {
	some review in input.change.reviews
	review.status == "verified"
}

# A commit that names an agent is held to be the agent's throughout, whatever its records leave out.
agent_paths(commit) := {path | some path in commit.paths} | recorded_paths(commit) if {
	is_wholly_held(commit)
} else := recorded_paths(commit)

is_wholly_held(commit) if count(commit.declared) > 0

is_wholly_held(_) if input.config.refuse_unknown

recorded_paths(commit) := {file.path | some found in commit.records; some file in found.record.files}

# METADATA
# title: record-rejected
# description: A record that is forged, altered or signed by a key that the base does not list counts for nothing.
warn contains {"rule": "record-rejected", "message": message} if {
	some commit in merge_commits
	some found in commit.records
	found.status != "verified"
	message := sprintf("%s: a record is %s, and does not count: %s", [commit_label(commit), found.status, found.problem])
}

# METADATA
# title: review-rejected
# description: A review counts only for the change that was signed, and under a key that the base lists.
warn contains {"rule": "review-rejected", "message": message} if {
	input.plugin == "merge-condition"
	not change_is_reviewed
	some review in input.change.reviews
	why := {"stale": "the change was edited after it", "untrusted": "no key in approvals.keys signed it"}[review.status]
	message := sprintf("the review in %s is %s: %s", [substring(review.commit, 0, 10), review.status, why])
}

headline := sprintf("commits: %d agent, %d declared, %d unknown", counts) if {
	input.plugin == "merge-condition"
	counts := [count([commit | some commit in merge_commits; commit.origin == origin]) |
		some origin in ["agent", "declared", "unknown"]
	]
}

commit_label(commit) := sprintf("%s (%s)", [substring(commit.id, 0, 10), commit.origin])
