// software is the default: every state of the cycle, and a review by someone else.
extends: "minimal"
