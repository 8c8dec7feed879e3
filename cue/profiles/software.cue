// software is the default: every state of the cycle, and a review by someone else.
extends: "minimal"

cycle: states: ["inspect", "plan", "design", "implement", "test", "verify", "review", "document", "capitalise"]

install: kit: "software"
