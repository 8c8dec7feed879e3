package uah.builtin.gate

# METADATA
# title: not-checked-out
# description: A command cannot vouch for files that are not on the disk, such as its tests or what the change touched.
unmeasured contains {"rule": "not-checked-out", "message": absence(absent), "next": fetch_steps[absent.cause]} if {
	some absent in input.absent
	needed(absent)
}

# METADATA
# title: not-checked-out
# description: A detected project that the checkout leaves out is skipped, as long as the change does not touch it.
skips contains {"rule": "not-checked-out", "message": absence(absent)} if {
	some absent in input.absent
	absent.whole
	not needed(absent)
}

# METADATA
# title: partly-checked-out
# description: A command that ran without some of the repository's files may have missed something in them.
warn contains {"rule": "partly-checked-out", "message": absence(absent)} if {
	some absent in input.absent
	not needed(absent)
	worth_telling(absent)
}

needed(absent) if {
	absent.whole
	not input.detected
}

needed(absent) if {
	absent.whole
	absent.changed > 0
}

needed(absent) if {
	not absent.whole
	absent.cause == "sparse"
	absent.tests > 0
}

needed(absent) if {
	absent.cause == "sparse"
	absent.named
	absent.changed > 0
}

needed(absent) if {
	absent.cause == "submodule"
	absent.named
}

worth_telling(absent) if absent.changed > 0

worth_telling(absent) if {
	absent.cause == "sparse"
	not input.detected
}

absence(absent) := sprintf(absence_words[absent.cause], [concat("", [absent.path, more(absent.files - 1)])])

absence_words := {
	"sparse": "the sparse checkout leaves out %s",
	"submodule": "the submodule %s is not checked out",
	"lfs": "only a Git LFS pointer is checked out for %s",
}

fetch_steps := {
	"sparse": "add the folder with git sparse-checkout add, or check out everything: git sparse-checkout disable",
	"submodule": "git submodule update --init --recursive",
	"lfs": "git lfs pull",
}
