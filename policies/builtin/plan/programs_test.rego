package uah.builtin.plan_test

test_a_served_program_gets_its_credential_and_its_line_does_not if {
	list := run("gh pr list", ["query"])
	line := plan([line_of([list, script])])
	[line.serve, line.read, line.env] == [{"gh"}, set(), set()]
	own := plan([asks(list)])
	"~/.config/gh" in own.read
	"GH_*" in own.env
	"/var/run/docker.sock" in plan([asks(run("docker ps", ["query"]))]).sockets
	"~/.kube" in plan([asks(run("kubectl get", ["query"]))]).grant
	plan([listed, asks(run("ssh", ["query"]))]).network == "open"
}

test_a_program_that_runs_the_repositorys_code_needs_an_approval if {
	runs := [run("terraform plan", ["query"]), run("npm publish", ["publish"])]
	unapproved := plan([line_of(runs)])
	[unapproved.env, unapproved.grant] == [set(), set()]
	"AWS_*" in unapproved.withheld.terraform
	"~/.npmrc" in unapproved.withheld["npm publish"]
	{"AWS_*", "NPM_*"} - plan([approved(runs)]).env == set()
	plan([approved(runs)]).withheld == {}
	granted := plan([line_of(runs), {"granted": [{"access": "credentials", "target": "terraform"}]}])
	"AWS_*" in granted.env
	not "NPM_*" in granted.env
}

test_a_credential_goes_only_to_the_launch_that_it_is_for if {
	list := run("gh pr list", ["query"])
	not "AWS_*" in plan([asks(list), approved([run("terraform plan", ["query"]), list])]).env
	plan([asks(list), {"purpose": "gate"}]).env == set()
}

test_only_files_and_variables_are_named_as_withheld if {
	plan([line_of([run("psql", ["query"])])]).withheld == {"psql": {"~/.pgpass", "PG*"}}
}
