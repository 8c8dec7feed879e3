package uah.builtin.evidence

# METADATA
# title: reviewer-declared
# description: Anyone can type another name, the producer included.
warn contains {"rule": "reviewer-declared", "message": message} if {
	not input.review.identity in {"observed", "signed"}
	message := sprintf(
		"the reviewer %s was only declared: no hook or key shows that it is not the producer",
		[input.review.reviewer],
	)
}

# METADATA
# title: review-template
# description: The command that uah suggests for a review has a placeholder for its note.
warn contains {"rule": "review-template", "message": message} if {
	lower(trim(input.review.note, " .\n")) == "what you checked"
	message := "the review's note is the suggested command's placeholder, so it does not say what was checked"
}
