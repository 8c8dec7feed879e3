supply_chain:
  # Hosts that packages and images may come from. Those in the profile's permissions.hosts.allow count too.
  registries: [
    registry.npmjs.org, registry.yarnpkg.com, pypi.org, files.pythonhosted.org, proxy.golang.org, golang.org, index.crates.io, rubygems.org,
    api.nuget.org, repo.maven.apache.org, conda.anaconda.org, docker.io, ghcr.io, quay.io, registry.k8s.io, mcr.microsoft.com, public.ecr.aws,
  ]
  unchecked: [
    --trusted-host, --trusted-host=*, --allow-insecure-host*, --strict-ssl=false, --no-strict-ssl, --tls-verify=false,
    --allow-unauthenticated, --allow-untrusted, --nogpgcheck, --no-gpg-checks, --no-verify-store-integrity, --skip-integrity-check,
  ]
  # Globs over a path that starts with /.
  guarded:
    - /.github/{workflows,actions}/**
    - /.circleci/**
    - /{.gitlab-ci.yml,Jenkinsfile,azure-pipelines.yml,.gitmodules}
    - "**/{.npmrc,.yarnrc,.yarnrc.yml,pip.conf,uv.toml,bunfig.toml,nuget.config,NuGet.Config}"
    - "**/.cargo/config.toml"
