// expert is for work whose output others rely on without reading it.
extends: "software"

approvals: {
	require: "signed"
	reuse:   "timed"
}

install: kit: "expert"
