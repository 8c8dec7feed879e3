package uah.builtin.transition

import data.uah.builtin.shared

# METADATA
# title: goal-template
# description: The outcome is frozen with the goal, and its reviewer and its evidence will have nothing else to go by.
warn contains {"rule": "goal-template", "message": message, "next": next} if {
	input.action == "start"
	shared.outcome_unwritten(input.goal)
	message := "The goal's outcome still has the template's text, and the evidence will say so."
	next := sprintf("write the outcome in the goal, then: %s", [amend_command])
}
