package uah.builtin.floor

# A merge condition may be switched on, and cover more paths.
tightens(d) if [d.field, d.profile] in {["merge.require_confined", true], ["merge.refuse_unknown", true]}

tightens(d) if {
	d.field == "merge.require_review"
	members(d.floor) - members(d.profile) == set()
}

# A floor with no merge condition leaves it to each repository whose records count.
tightens(d) if {
	input.merge_condition == false
	startswith(d.field, "merge.record_keys.")
}
