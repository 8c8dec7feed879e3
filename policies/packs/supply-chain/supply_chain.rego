# Supply chain.
# Code enters the project only from known registries, and leaves it only through a pipeline.
package uah.tool

# Hosts that packages and images may come from. Those in the profile's permissions.hosts.allow count too.
trusted_registries := [
	"registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org", "proxy.golang.org",
	"golang.org", "index.crates.io", "rubygems.org", "api.nuget.org", "repo.maven.apache.org",
	"conda.anaconda.org", "docker.io", "ghcr.io", "quay.io", "registry.k8s.io", "mcr.microsoft.com",
	"public.ecr.aws",
]

unchecked_flags := {
	"--trusted-host", "--trusted-host=*", "--allow-insecure-host*", "--strict-ssl=false", "--no-strict-ssl",
	"--tls-verify=false", "--allow-unauthenticated", "--allow-untrusted", "--nogpgcheck", "--no-gpg-checks",
	"--no-verify-store-integrity", "--skip-integrity-check",
}

# Globs over a path that starts with /.
guarded_paths := {
	"/.github/{workflows,actions}/**", "/.circleci/**",
	"/{.gitlab-ci.yml,Jenkinsfile,azure-pipelines.yml,.gitmodules}",
	"**/{.npmrc,.yarnrc,.yarnrc.yml,pip.conf,uv.toml,bunfig.toml,nuget.config,NuGet.Config}",
	"**/.cargo/config.toml",
}

# METADATA
# title: supply-registry
# description: Another registry can serve any code under a trusted package's name.
deny contains {
	"rule": "supply-registry",
	"message": sprintf("%s is not one of the registries that packages may come from.", [host]),
	"next": "use the project's own registry",
} if {
	some host in input.effects.facts.registry
	not is_trusted(host)
}

# METADATA
# title: supply-checks-off
# description: These flags switch off the checks that a download is what its publisher made.
deny contains {
	"rule": "supply-checks-off",
	"message": sprintf("%s switches off a check of what %s downloads.", [flag, run.command]),
	"next": "find out why the check fails",
} if {
	some run in input.effects.runs
	some flag in run.args
	some pattern in unchecked_flags
	glob.match(pattern, null, flag)
}

# METADATA
# title: supply-script
# description: A script that is piped from the network is neither pinned nor read.
deny contains {
	"rule": "supply-script",
	"message": "This would run downloaded code that no lock file pins.",
	"next": "install it with a package manager",
} if {
	input.effects.facts["run-download"]
}

# METADATA
# title: supply-publish
# description: A package that is published from a laptop has no provenance.
deny contains {
	"rule": "supply-publish",
	"message": sprintf("%s would publish from this machine.", [run.command]),
	"next": "open a pull request, and let the pipeline release it",
} if {
	input.effects.facts.publish
	some run in input.effects.runs
	"publish" in run.does
	not run.program in {"git", "gh", "glab"}
}

# METADATA
# title: supply-proxy
# description: A proxy sees every download, and can change those that are not signed.
ask contains {
	"rule": "supply-proxy",
	"message": sprintf("Downloads would go through %s.", [host]),
	"next": "leave the proxy out, or ask a person to approve it",
} if {
	some host in input.effects.facts.proxy
	not is_trusted(host)
}

# METADATA
# title: supply-source
# description: An image or a package from an address has passed no registry's checks.
ask contains {
	"rule": "supply-source",
	"message": sprintf("This would fetch code from %s, which is not a known registry.", [host]),
	"next": "use a released package or image, or ask a person to approve it",
} if {
	some host in input.effects.facts["package-host"]
	not is_trusted(host)
}

# METADATA
# title: supply-new-package
# description: Agents make up plausible names, and attackers register them. Installing what is locked is free.
ask contains {
	"rule": "supply-new-package",
	"message": sprintf("%s would fetch %s.", [run.command, concat(", ", named)]),
	"next": "say why it is needed, show that the name is the real project's, and ask a person to approve it",
} if {
	some run in input.effects.runs
	not "local-infra" in run.does
	not run.dry_run
	named := [name | some name in run.packages; not regex.match(`^(\.|/|~|file:)`, name)]
	count(named) > 0
}

# METADATA
# title: supply-pipeline
# description: A pipeline's definition and a package manager's settings decide what runs with the release's credentials.
ask contains {
	"rule": "supply-pipeline",
	"message": sprintf("%s decides where code comes from, or how it is released.", [file]),
	"next": "say what you mean to change, and ask a person to approve it",
} if {
	some file in input.effects.writes
	some pattern in guarded_paths
	glob.match(pattern, ["/"], concat("", ["/", file]))
}

is_trusted(host) if {
	some pattern in array.concat(trusted_registries, object.get(input.permissions, ["hosts", "allow"], []))
	glob.match(pattern, null, host)
}
