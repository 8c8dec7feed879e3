# METADATA
# description: What more than one subject asks of a goal.
package uah.builtin.shared

# outcome_unwritten holds while the outcome has the sentence that "uah goal new" puts there.
outcome_unwritten(goal) if regex.match(`(?i)say\s+here\s+what\s+is\s+true`, goal.outcome)
