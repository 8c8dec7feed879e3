# METADATA
# title: The verdict of a whole check
# description: The worst gate decides, and a check that measured nothing does not pass.
package uah.builtin.check

# METADATA
# title: decision
# description: The verdict, with what a reader must be told about it.
# entrypoint: true
decision := {
	"deny": deny,
	"ask": set(),
	"warn": set(),
	"detail": {"verdict": verdict, "notes": notes},
}

# Warnings about a change and a merge condition measure no code, so they cannot be what makes a check pass.
gates := [gate | some gate in input.gates; not only_warns(gate)]

only_warns(gate) if [gate.plugin, gate.verdict] in {["change-warnings", "pass"], ["merge-condition", "pass"]}

verdicts contains gate.verdict if some gate in gates

default verdict := "error"

verdict := "fail" if {
	not "error" in verdicts
	"fail" in verdicts
}

verdict := "pass" if verdicts - {"skipped"} == {"pass"}

verdict := "pass" if untouched

# A gate that was skipped for its paths is never judged. One that was judged and skipped found nothing to measure.
untouched if {
	verdicts == {"skipped"}
	every gate in gates {
		not gate.judged
	}
}

# METADATA
# title: gate-not-passed
# description: One gate that failed, or could not run, decides the whole check.
deny contains {"rule": "gate-not-passed", "message": sprintf("gate %s did not pass", [gate.name])} if {
	some gate in input.gates
	not gate.verdict in {"pass", "skipped"}
}

# METADATA
# title: nothing-measured
# description: A check in which no gate found anything to measure has shown nothing.
deny contains {"rule": "nothing-measured", "message": "no gate found anything to measure"} if nothing_measured

nothing_measured if {
	count(verdicts - {"skipped"}) == 0
	not untouched
}

notes contains "No gate ran, because the change touches none of their paths." if untouched

notes contains "Nothing was measured, and that is not a pass." if nothing_measured
