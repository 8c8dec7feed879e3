package uah.builtin.plan_test

git(command) := run(command, ["commit"])

lifted(command) := plan([goal]).protect - plan([goal, asks(git(command))]).protect

with_words(command, words) := with_facts(git(command), {"git": words})

helper(line, facts) := refusals([asks(run(line, [])), {"purpose": "helper", "program": facts}])

test_git_gets_what_its_work_needs_and_no_more if {
	lifted("git push") == {"<git config>"}
	lifted("git fetch") == set()
	lifted("git rebase") == {"<rules>", "<hook settings>", "golden/**", "src/billing/**"}
	lifted("git worktree add") == lifted("git push") | lifted("git rebase")
	plan([asks(git("git rebase"))]).grant == {"<agents' folders>"}
	plan([asks(git("git fetch"))]).serve == {"ssh", "git-credential-uah"}
	plan([asks(git("git rebase"))]).serve == set()
}

test_the_line_itself_gets_none_of_it if {
	p := plan([goal, line_of([git("git rebase"), git("git push")])])
	[p.protect, p.serve] == [plan([goal]).protect, {"git"}]
}

test_git_is_served_only_when_it_needs_to_be if {
	every asked in [git("git add"), git("git commit"), run("git branch", ["read"]), run("git bisect run", ["build"])] {
		plan([line_of([asked])]).serve == set()
		with_facts(asked, {}) == {"needs-nothing"}
	}
}

test_plain_git_is_served_where_its_line_could_not_write if {
	with_facts(git("git add"), {"line_limited": true}) == set()
	with_facts(git("git add"), {"line": [git("git worktree add"), git("git add")]}) == set()
	plan([line_of([run("acme", ["unknown-program"]), git("git add")])]).serve == {"git"}
}

test_a_signed_commit_reaches_the_signing_programs if {
	plan([asks(git("git commit")), {"git": {"signs": true}}]).serve == {"gpg", "ssh-keygen"}
	plan([asks(git("git tag -- -s v1"))]).serve == {"gpg", "ssh-keygen"}
}

test_git_is_not_served_if_it_could_run_other_code[i] if {
	some i, [command, words] in [
		["git push", {"args": ["--receive-pack"]}],
		["git push", {"args": ["--recei"]}],
		["git rebase", {"args": ["-ix"]}],
		["git clone", {"args": ["-u"]}],
		["git config", {"args": ["-f"], "settings": ["user.name"]}],
		["git config", {"settings": ["alias.x"]}],
		["git fetch", {"settings": ["core.sshCommand"]}],
		["git fetch", {"settings": ["--exec-path"]}],
		["git rebase", {"settings": ["rebase.instructionFormat"]}],
	]
	with_words(command, words) == {"not-served"}
	with_facts(git(command), {"git": words, "line_approved": true}) == set()
}

test_everyday_options_are_served[i] if {
	some i, [command, words] in [
		["git push", {"args": ["-u", "--"]}],
		["git rebase", {"args": ["--continue", "-i"]}],
		["git merge", {"args": ["--edit"]}],
		["git clone", {"args": ["--depth"]}],
		["git config", {"args": ["--local"], "settings": ["User.Name"]}],
		["git submodule update", {"args": ["--init", "--recursive"], "settings": ["protocol.file.allow"]}],
	]
	with_words(command, words) == set()
}

test_a_helper_takes_only_gits_own_arguments if {
	every line in [
		"ssh -- -o SendEnv=GIT_PROTOCOL -p 22 git@example.com git-upload-pack 'a/b.git'",
		"git-credential-uah -- get",
		"gpg -- --status-fd=2 -bsau ABCD",
		"ssh-keygen -- -Y sign -n git -f ~/.ssh/id /tmp/buffer",
	] {
		helper(line, {"outcome": "ask", "rules": ["deploy"]}) == set()
	}
	every line in [
		"ssh -- -oProxyCommand=x host git-upload-pack 'a'",
		"ssh -- host cat .ssh/id",
		"ssh -- host git-upload-pack 'a'; id",
		"gpg -- --export-secret-keys",
		"curl -- example.com",
		"git -- status",
	] {
		helper(line, {}) == {"not-a-helper"}
	}
}

test_the_list_of_hosts_binds_gits_ssh if {
	line := "ssh -- host git-upload-pack 'a'"
	helper(line, {"rules": ["unlisted-host"]}) == {"not-allowed"}
	helper(line, {"rules": ["unlisted-host"], "line_approved": true}) == set()
	helper(line, {"rules": ["denied-host"], "line_approved": true}) == {"not-allowed"}
}

test_a_checkout_may_replace_what_a_script_could_not if {
	every change in [untrusted, {"call": {"facts": {"edit-rules": [".uah/profile.cue"]}}}] {
		plan([asks(git("git rebase")), change]).read_only == plan([]).read_only
	}
}

test_only_a_served_git_gets_gits_work if {
	plan([goal, asks(git("git rebase")), {"purpose": "gate"}]).protect == plan([goal]).protect
}

test_another_served_program_is_not_held_to_gits_rules if {
	with_facts(view, {"git": {"args": ["--template"]}}) == set()
	with_facts(view, {"rules": ["unlisted-host"]}) == set()
}
