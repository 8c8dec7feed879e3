package uah.builtin.plan

# What git may do beyond a script: reach a remote, write its configuration, replace protected files, or sign.
git_commands := {
	"git push": {"remote", "configure"},
	"git fetch": {"remote"},
	"git pull": {"remote", "checkout", "sign"},
	"git ls-remote": {"remote"},
	"git clone": {"remote"},
	"git lfs": {"remote"},
	"git submodule update": {"remote", "configure"},
	"git submodule add": {"remote", "configure"},
	"git submodule init": {"configure"},
	"git submodule sync": {"configure"},
	"git submodule deinit": {"configure"},
	"git submodule set-url": {"configure"},
	"git remote": {"remote", "configure"},
	"git config": {"configure"},
	"git branch": {"configure"},
	"git worktree": {"configure", "checkout"},
	"git sparse-checkout": {"configure", "checkout"},
	"git checkout": {"configure", "checkout"},
	"git switch": {"configure", "checkout"},
	"git restore": {"checkout"},
	"git reset": {"checkout"},
	"git stash": {"checkout"},
	"git bisect": {"checkout"},
	"git rebase": {"checkout", "sign"},
	"git merge": {"checkout", "sign"},
	"git cherry-pick": {"checkout", "sign"},
	"git revert": {"checkout", "sign"},
	"git commit": {"sign"},
	"git tag": {"sign"},
	"gh pr create": {"remote", "configure"},
	"gh pr checkout": {"remote", "configure", "checkout"},
	"gh pr merge": {"remote", "configure", "checkout"},
	"gh repo": {"remote", "configure"},
}

git_helpers := {"remote": ["ssh", "git-credential-uah"], "sign": ["gpg", "ssh-keygen"]}

work_of(run) := {work |
	not run.does == ["read"]
	not "build" in run.does
	words := split(run.command, " ")
	some length in [2, 3]
	some work in git_commands[concat(" ", array.slice(words, 0, length))]
	is_needed(work, run)
}

is_needed(work, _) if work != "sign"

is_needed("sign", _) if input.git.signs

is_needed("sign", run) if {
	some arg in run.args
	regex.match(`^(-\w*[sS]|--(gpg-)?sign)`, arg)
}

default git_work := set()

git_work := work_of(input.program.run) if input.purpose == "program"

# Git takes any unambiguous start of a long option.
options_that_run_code := [
	"--exec", "--upload-pack", "--receive-pack", "--template", "--config",
	"--separate-git-dir", "--pathspec-from-file", "--edit-todo",
]

unservable contains "One of its arguments could make it run other code." if {
	input.program.run.program == "git"
	not is_approved
	some arg in input.program.git.args
	could_run_code(input.program.run.command, split(arg, "=")[0])
}

unservable contains sprintf("The setting %s could make git run other code.", [key]) if {
	not is_approved
	some key in input.program.git.settings
	not regex.match(sprintf(`^(%s)$`, [plain_settings]), lower(key))
}

could_run_code(_, option) if {
	count(option) > 3
	option != "--edit"
	some known in options_that_run_code
	startswith(known, option)
}

could_run_code("git rebase", option) if regex.match(`^-\w*x`, option)

could_run_code(command, option) if {
	command in {"git clone", "git ls-remote"}
	regex.match(`^-\w*[uc]`, option)
}

# Any other option could name a file or an editor, or take the word that looks like the key.
could_run_code("git config", option) if {
	not option in {"--local", "--global", "--worktree", "--add", "--replace-all", "--unset", "--unset-all", "--bool"}
}

# Settings that name no program, and no file of further settings.
plain_settings := concat("|", [
	`user\.(name|email)`, `branch\..*`, `remote\..*\.(url|pushurl|fetch|push|prune|tagopt)`, `remote\.pushdefault`,
	`(push|rerere|advice|color|log|status)\.\w+`, `(pull|merge)\.(ff|rebase|conflictstyle)`, `init\.defaultbranch`,
	`fetch\.prune(tags)?`, `rebase\.(autostash|autosquash|updaterefs)`,
	`core\.(autocrlf|eol|filemode|ignorecase|quotepath|longpaths)`, `(commit|tag)\.gpgsign`, `protocol\.file\.allow`,
	`submodule\..*\.(url|branch|active)`, `submodule\.recurse`, `gc\.auto`, `--no-pager`, `-p`,
])

# The arguments that git itself gives each helper. An option such as ProxyCommand would run any code.
helper_arguments := {
	"ssh": concat("", [
		`^(-[G46] |-p \d+ |-i \S+ |-o ?(SendEnv=GIT_PROTOCOL|(IdentitiesOnly|BatchMode|StrictHostKeyChecking)=[\w-]+) )*`,
		`[^-\s]\S*( git-(upload-pack|receive-pack|lfs-authenticate|lfs-transfer) [^;&|$\x60\n]+)?$`,
	]),
	"git-credential-uah": `^(get|store|erase)$`,
	"gpg": `^(--status-fd=2 -bsau [^-].*|--keyid-format=long --status-fd=1 --verify [^-]\S* -)$`,
	"ssh-keygen": `^-Y sign -n git -f [^-]\S* (-U )?[^-]\S*$`,
}

# METADATA
# title: not-a-helper
# description: Only git's own calls of ssh, a signing program or a credential helper reach the user's keys.
# scope: rule
deny contains {"rule": "not-a-helper", "message": "These are not the arguments that git gives its helper."} if {
	input.purpose == "helper"
	not is_helper_call
}

deny contains {
	"rule": "not-allowed",
	"message": "The profile's list of hosts does not allow this remote.",
	"next": "a person can add it in .uah/profile.cue, under permissions: hosts: allow",
} if {
	input.purpose == "helper"
	some rule in input.program.rules
	rule in host_rules
}

host_rules contains "denied-host"

host_rules contains "unlisted-host" if not input.program.line_approved

is_helper_call if {
	run := input.program.run
	regex.match(helper_arguments[run.program], concat(" ", run.args))
}
