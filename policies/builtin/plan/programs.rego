package uah.builtin.plan

aws := {"write": ["~/.aws"], "env": ["AWS_*"]}

google := {
	"write": ["~/.config/gcloud"],
	"read": ["$GOOGLE_APPLICATION_CREDENTIALS"],
	"env": ["CLOUDSDK_*", "GOOGLE_*"],
}

azure := {"write": ["~/.azure"], "env": ["AZURE_*", "ARM_*"]}

keyring := {"sockets": ["$XDG_RUNTIME_DIR/bus"], "read": ["~/.local/share/keyrings"]}

cluster := {"write": ["~/.kube"], "read": ["$KUBECONFIG", "~/.minikube", "~/.config/helm"]}

ssh_keys := {"read": ["~/.ssh"], "sockets": ["$SSH_AUTH_SOCK"], "env": ["SSH_AUTH_SOCK"], "direct": [true]}

containers := {
	"write": ["~/.docker"],
	"read": ["~/.config/containers"],
	"sockets": [
		"/var/run/docker.sock", "$DOCKER_HOST", "$XDG_RUNTIME_DIR/docker.sock",
		"~/.docker/run/docker.sock", "~/.docker/desktop/docker.sock",
	],
}

postgres := {
	"read": ["~/.pgpass"],
	"env": ["PG*"],
	"sockets": ["/var/run/postgresql/.s.PGSQL.*", "/tmp/.s.PGSQL.*"],
	"direct": [true],
}

# A served program gets what it needs in a launch of its own, so that the rest of its line does not.
# With an argument that matches "unless" it could be made to run other code, and is served only if approved.
# "passes" names the variables that it takes from the line.
served := {
	"gh": {
		"needs": [{"read": ["~/.config/gh"], "env": ["GH_*", "GITHUB_*"]}, keyring],
		"unless": `^--$`,
		"passes": ["GH_REPO", "GH_PROMPT_DISABLED"],
	},
	"glab": {"needs": [{"write": ["~/.config/glab-cli"], "env": ["GITLAB_*", "GLAB_*"]}, keyring], "unless": `^--$`},
	"docker": {
		"needs": [containers],
		"unless": `^(--(config|host|ssh|secret)(=|$)|-H)`,
		"passes": ["DOCKER_BUILDKIT", "DOCKER_DEFAULT_PLATFORM", "COMPOSE_PROJECT_NAME", "COMPOSE_PROFILES"],
	},
	"docker-compose": {"needs": [containers], "unless": `^(--host(=|$)|-H)`},
	"kubectl": {"needs": [cluster, aws, google, azure], "unless": `^(--(kubeconfig|server|cache-dir)(=|$)|-s)`},
	"helm": {"needs": [cluster, aws, google, azure], "unless": `^--(kubeconfig|kube-apiserver|post-renderer)`},
	"aws": {
		"needs": [aws],
		"unless": `^(--endp|fileb?://)`,
		"passes": ["AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION"],
	},
	"gcloud": {"needs": [google], "unless": `^--(flags-file|log-http)`},
	"gsutil": {"needs": [google, {"read": ["~/.boto"]}], "unless": `^-[oD]`},
	"az": {"needs": [azure], "unless": `^(@|rest$)`},
	"ssh": {"needs": [ssh_keys], "unless": `^-\w*[oFIA]`},
	"scp": {"needs": [ssh_keys], "unless": `^-\w*[oFSDA]`},
	"rsync": {"needs": [ssh_keys], "unless": `^(-\w*[eLkK]|--(rsh|copy-))`},
	"pg_dump": {"needs": [postgres], "unless": `^$`},
}

cloud := [aws, google, azure, cluster, ssh_keys]

npm := [{"read": ["~/.npmrc", "~/.yarnrc.yml"], "env": ["NPM_*", "NODE_AUTH_TOKEN", "YARN_NPM_*"]}]

pypi := [{"read": ["~/.pypirc", "~/.config/pypoetry"], "env": ["TWINE_*", "UV_PUBLISH_*", "POETRY_*"]}, keyring]

terraform := array.concat(cloud, [{
	"write": ["~/.terraform.d", "**/*.tfstate", "**/*.tfstate.backup"],
	"read": ["~/.terraformrc"],
	"env": ["TF_*"],
}])

# These run the repository's own code, which would get their credentials too. So they need an approval.
approved_only := {
	"terraform": terraform,
	"tofu": terraform,
	"terragrunt": terraform,
	"pulumi": array.concat(cloud, [{"write": ["~/.pulumi"], "env": ["PULUMI_*"]}]),
	"ansible": cloud,
	"ansible-playbook": cloud,
	"cdk": [aws],
	"sam": [aws],
	"serverless": [aws],
	"psql": [postgres],
	"npm publish": npm,
	"pnpm publish": npm,
	"yarn publish": npm,
	"twine": pypi,
	"uv publish": pypi,
	"poetry publish": pypi,
	"cargo publish": [{"read": ["~/.cargo/credentials.toml", "~/.cargo/credentials"], "env": ["CARGO_REGISTR*"]}],
	"gem push": [{"read": ["~/.gem/credentials"], "env": ["GEM_HOST_API_KEY"]}],
}

wanted[name] := entries if {
	input.purpose == "call"
	some run in local_runs
	some name in [run.program, run.command]
	entries := approved_only[name]
}

is_given(_) if input.call.approved

is_given(name) if {"access": "credentials", "target": name} in input.granted

given contains entry if {
	some name, entries in wanted
	is_given(name)
	some entry in entries
}

given contains entry if {
	input.purpose == "program"
	some entry in served[input.program.run.program].needs
}

needs[field] contains value if {
	some entry in given
	some field, values in entry
	some value in values
}

# withheld lets a failure be explained: the program may have missed one of these.
withheld[name] contains value if {
	some name, entries in wanted
	not is_given(name)
	some entry in entries
	some field in ["read", "write", "env"]
	some value in entry[field]
}
