package uah.builtin.evidence

# METADATA
# title: approver-not-trusted
# description: A key inside a bundle proves nothing, so an auditor who lists approvers accepts no other.
deny contains {"rule": "approver-not-trusted", "message": message} if {
	input.knows_approvers
	some approval in input.approvals
	approval.uses > 0
	not approval.trusted_as
	message := sprintf("approval %s is not signed by an approver whom you trust", [approval.request])
}

# METADATA
# title: self-approved
# description: The evidence key lies within an agent's reach, so what it approves no person has.
deny contains {"rule": "self-approved", "message": message} if {
	some approval in input.approvals
	approval.key == input.signer.key
	message := sprintf("approval %s is signed with the evidence key", [approval.request])
}

# METADATA
# title: same-approver
# description: Two keys that the auditor knows as one person's are one approver, whatever the profile calls them.
deny contains {"rule": "same-approver", "message": message} if {
	some approval in input.approvals
	some other in input.approvals
	other.key in approval.used_with
	other.trusted_as == approval.trusted_as
	message := sprintf("approval %s needed distinct approvers, and %s signed it twice", [
		approval.request,
		approval.trusted_as,
	])
}

# METADATA
# title: approver-unknown
# description: With no such list, the profile's is the best there is, and an approval outside it is pointed out.
warn contains {"rule": "approver-unknown", "message": message} if {
	not input.knows_approvers
	some approval in input.approvals
	approval.signature != "none"
	not vouched_for(approval)
	message := sprintf("nothing shows that the key of approval %s is %s's", [approval.request, approval.approver])
}

vouched_for(approval) if {
	approval.signature == "verified"
	approval.in_profile
}
