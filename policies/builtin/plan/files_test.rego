package uah.builtin.plan_test

goal := {"goal": {"frozen": ["golden/**"], "exclude": ["src/billing/**"]}}

passed(kind, path) := {"call": {"runs": [script], "writes": [path, "a.txt"], "facts": {kind: [path]}}}

observing := {"demanded": true, "permissions": {"mode": "observe"}}

test_a_script_writes_its_work_and_nothing_that_governs_it if {
	p := plan([line_of([script])])
	p.write == {"<worktree>", "<git>", "<temp>", "<caches>"}
	p.read_only == {"<home>", "<programs>", "<agents' folders>"}
	p.protect == {
		"<uah>", "<rules>", "<git hooks>", "<git config>",
		"<hook settings>", "<local hook settings>", "<start-up files>",
	}
	p.hide == {"<uah's state>"}
	[p.grant, p.change, p.read, p.serve] == [set(), set(), set(), set()]
}

test_the_profile_widens_and_hides if {
	p := plan([{"confine": {"write": ["~/data"], "read": [".env"], "hide": ["customers/**"]}}])
	[p.grant, p.read] == [{"~/data"}, {".env"}]
	"customers/**" in p.hide
}

test_the_goal_and_a_review_protect_files if {
	{"golden/**", "src/billing/**"} - plan([goal]).protect == set()
	"<tracked files>" in plan([{"reviewing": true}]).read_only
}

test_a_call_that_got_through_changes_only_what_it_named[kind] if {
	some kind, [path, group] in {
		"frozen-file": ["golden/a", "golden/**"],
		"excluded-path": ["src/billing/a", "src/billing/**"],
		"edit-rules": [".uah/profile.cue", "<rules>"],
		"draft-goal": [".uah/goal.cue", "<rules>"],
	}
	p := plan([goal, passed(kind, path)])
	p.change == {path}
	p.read_only - plan([]).read_only == {group}
	plan([goal]).protect - p.protect == {group}
}

test_effects_outside_are_given_once_they_are_let_through if {
	plan([passed("write-outside", "~/a")]).change == {"~/a"}
	plan([passed("edit-secret", ".env")]).change == {".env"}
	plan([passed("read-secret", ".env")]).read == {".env"}
	plan([passed("edit", "b.txt"), {"call": {"approved": true}}]).change == {"a.txt", "b.txt"}
	plan([{"call": {"runs": [run("git worktree add", ["commit"])], "writes": ["/w"]}}]).change == {"/w"}
	plan([{"call": {"runs": [script], "facts": {"edit-rules": ["uah policy new"]}}}]).change == set()
}

test_a_warning_in_a_trial_widens_nothing if {
	plan([passed("write-outside", "~/a"), observing]).change == set()
	plan([passed("read-secret", ".env"), observing]).read == set()
	"<rules>" in plan([passed("edit-rules", ".uah/a"), observing]).protect
}

test_an_approved_denial_gives_that_access_alone if {
	p := plan([{"granted": [
		{"access": "read", "target": "r"}, {"access": "write", "target": "w"},
		{"access": "socket", "target": "s"}, {"access": "host", "target": "h"},
	]}])
	[p.read, p.change, p.sockets, p.hosts] == [{"r"}, {"w"}, {"s"}, {"h"}]
}

test_a_program_reads_its_own_settings_unless_other_code_could if {
	acme := run("acme", ["unknown-program"])
	"acme" in plan([line_of([acme, run("head", ["read"])])]).own_settings
	not "acme" in plan([line_of([acme, script])]).own_settings
	plan([line_of([object.union(acme, {"path": "./acme"})])]).own_settings == set()
	plan([line_of([acme]), {"call": {"reads": ["~/.config/acme/token"]}}]).own_settings == set()
}

test_a_script_is_not_treated_as_an_unknown_program if {
	p := plan([line_of([script]), {"call": {"uncovered": ["notes.local"], "writes": ["/tmp/out"]}}])
	[p.read_only, p.change] == [plan([]).read_only, set()]
}

test_an_ordinary_edit_widens_nothing if plan([passed("edit", "b.txt")]).change == set()

test_reading_another_file_keeps_a_programs_own_settings if {
	plan([line_of([run("acme", ["unknown-program"])]), {"call": {"reads": ["a.txt"]}}]).own_settings == {"acme"}
}
