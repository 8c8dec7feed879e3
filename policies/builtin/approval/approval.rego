# METADATA
# description: Whether a signed grant may be given (input.action "grant") or used ("use"). See docs/approvals.md.
package uah.builtin.approval

decision := {"deny": deny, "ask": set(), "warn": set()}

# METADATA
# title: untrusted-key
# description: Only a key that the profile or the user has named can approve.
deny contains {"rule": "untrusted-key", "message": message, "next": "uah approve --enrol"} if {
	not input.key.source in _sources
	not input.key.added
	message := sprintf("The key %s is not trusted to approve.", [input.key.fingerprint])
}

# METADATA
# title: added-key
# description: A change cannot bring the approver whose grants are imported for it.
deny contains {"rule": "added-key", "message": message, "next": "merge the key first, in a change of its own"} if {
	input.key.added
	message := sprintf("The key %s is trusted only by the change under way.", [input.key.fingerprint])
}

# METADATA
# title: evidence-key
# description: The evidence key never approves.
deny contains {"rule": "evidence-key", "message": message, "next": "uah approve --enrol"} if {
	input.key.evidence
	message := "The evidence key signs unattended, so it cannot speak for a person."
}

# METADATA
# title: unprotected-key
# description: An agent can read a key that has no passphrase.
deny contains {"rule": "unprotected-key", "message": message, "next": "uah approve --enrol"} if {
	input.action == "grant"
	not input.key.protected
	message := "The key has no passphrase, so any program of yours could approve with it."
}

# METADATA
# title: bad-signature
# description: A grant counts only as it was signed.
deny contains {"rule": "bad-signature", "message": "The approval's signature is wrong."} if not input.key.signed

# METADATA
# title: other-request
# description: A grant is bound to one exact request, in one repository and one cycle.
deny contains {"rule": "other-request", "message": sprintf("The approval is for another %s.", [what])} if {
	some field, what in {"digest": "request", "kind": "kind of request", "repository": "repository", "cycle": "cycle"}
	object.get(input.grant, field, null) != input.request[field]
}

# METADATA
# title: expired
# description: The journal's latest time counts too, so that setting the clock back revives nothing.
deny contains {"rule": "expired", "message": sprintf("The approval expired at %s.", [input.grant.expires])} if {
	some moment in [input.now, input.latest]
	time.parse_rfc3339_ns(moment) >= time.parse_rfc3339_ns(input.grant.expires)
}

deny contains {"rule": "expired", "message": "The approval is dated in the future: the clock was set back."} if {
	time.parse_rfc3339_ns(input.grant.issued) > time.parse_rfc3339_ns(input.now) + time.parse_duration_ns("1m")
}

# METADATA
# title: used
# description: A grant is used once, unless it says otherwise.
deny contains {"rule": "used", "message": "The approval has been used."} if {
	input.used
	not input.grant.reusable
}

deny contains {"rule": "used", "message": "The approval was revoked."} if input.revoked

# METADATA
# title: reuse
# description: The profile says how far the single use may be lifted, and only a call can be repeated.
deny contains {"rule": "reuse", "message": message, "next": sprintf("uah approve %s", [input.grant.request])} if {
	not _within_reuse
	message := sprintf("This %s cannot be approved for so long (approvals.reuse is %q).", [
		input.grant.kind,
		input.approvals.reuse,
	])
}

deny contains {"rule": "reuse", "message": message} if {
	input.action == "grant"
	input.grant.shown
	life := time.parse_rfc3339_ns(input.grant.expires) - time.parse_rfc3339_ns(input.grant.issued)
	life > time.parse_duration_ns(input.approvals.ttl)
	message := sprintf("An imported grant lasts at most %s (approvals.ttl).", [input.approvals.ttl])
}

# METADATA
# title: too-few-approvers
# description: A rule that asks may name how many distinct people must approve. Only the profile's keys count then.
deny contains {"rule": "too-few-approvers", "message": message} if {
	needed := max({reason.approvers | some reason in input.request.reasons})
	needed > 1
	count(input.approvers) < needed
	message := sprintf("It needs %d distinct approvers whom the profile names, and has %s.", [needed, _approvers_so_far])
}

default _approvers_so_far := "none"

_approvers_so_far := sprintf("only %s", [concat(" and ", input.approvers)]) if count(input.approvers) > 0

_within_reuse if {
	not input.grant.reusable
	input.grant.expires
}

_within_reuse if [input.grant.kind, input.approvals.reuse] == ["call", "always"]

_within_reuse if {
	[input.grant.kind, input.approvals.reuse] == ["call", "timed"]
	input.grant.expires
}

_sources contains "profile"

_sources contains "personal" if input.approvals.personal_keys
