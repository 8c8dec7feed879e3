package mcp

import (
	"slices"
	"strings"
)

// launcher is a program that starts a server without being one.
type launcher struct {
	// verbs are its subcommands.
	verbs []string
	// valued flags take a value that says nothing of the server, and naming flags one that may.
	valued, naming []string
	// switches, if set, are the only flags that take no value.
	switches []string
	// shell is true when -c gives a whole command line. slashFlags is for flags such as /c.
	shell, slashFlags bool
	// skips counts the words after its name that are its own.
	skips int
}

var words = strings.Fields

var (
	containers = launcher{
		verbs: words("run exec container compose"),
		switches: words(`-- --debug --detach --disable-content-trust --init --interactive --no-healthcheck --oom-kill-disable
			--privileged --publish-all --quiet --read-only --rm --sig-proxy --tls --tlsverify --tty --use-api-socket
			--build --no-deps --no-TTY --no-tty --quiet-pull --remove-orphans --service-ports --use-aliases --replace --rmi`),
	}
	nodePackages = launcher{
		verbs:  words("exec x dlx run run-script start"),
		valued: words("--registry --cache --userconfig --node-options --loglevel --shell --script-shell --reporter"),
		naming: words("-p --package --prefix -C --dir --cwd -w --workspace -F --filter"),
		shell:  true,
	}
	scripts = launcher{
		verbs: words("run x task"),
		valued: words(`-r --require --import --loader --experimental-loader --env-file --env-file-if-exists -C --conditions --title
			--disable-warning --preload --tsconfig -P --project -c --config --import-map --lock --cert --seed`),
		naming: words("--cwd"),
	}
	pythonPackages = launcher{
		verbs: words("run tool"),
		valued: words(`-p --python -w --with --with-editable --with-requirements -i --index --index-url --default-index --extra-index-url
			-f --find-links --env-file --extra --group --only-group --cache-dir --config-file -c --constraints --overrides --prerelease
			--index-strategy --python-preference --exclude-newer --link-mode --color --refresh-package --pip-args`),
		naming: words("--from --spec --directory --project --package -m --module -C -n --name"),
	}
	shells = launcher{verbs: words("exec"), valued: words("-o"), shell: true}
)

// launchers are known by their names in lower case, with no version.
var launchers = map[string]launcher{
	"docker": containers, "podman": containers, "nerdctl": containers, "docker-compose": containers,
	"npx": nodePackages, "npm": nodePackages, "pnpm": nodePackages, "pnpx": nodePackages, "yarn": nodePackages, "bunx": nodePackages,
	"node": scripts, "bun": scripts, "deno": scripts, "tsx": scripts, "ts-node": scripts,
	"uv": pythonPackages, "uvx": pythonPackages, "pipx": pythonPackages, "poetry": pythonPackages, "conda": pythonPackages,
	"sh": shells, "bash": shells, "zsh": shells,

	"python": {valued: words("-W -X"), naming: words("-m")},
	"py":     {valued: words("-W -X"), naming: words("-m")},
	"java":   {valued: words("-cp -classpath --class-path -p --module-path --add-modules --add-opens --add-exports"), naming: words("-jar")},
	"go":     {verbs: words("run tool"), valued: words("-tags -ldflags -gcflags -mod -modfile"), naming: words("-C")},
	"dotnet": {verbs: words("run exec"), valued: words("-c --configuration -f --framework -v --verbosity"), naming: words("--project")},
	"cargo":  {verbs: words("run"), valued: words("-F --features --profile --manifest-path"), naming: words("--bin -p --package")},
	"ruby":   {valued: words("-I -r")},
	"bundle": {verbs: words("exec")},
	"php":    {valued: words("-d -c")},
	"env":    {valued: words("-u --unset -C --chdir")},
	"sudo":   {valued: words("-u --user -g --group")},
	"wsl":    {valued: words("-d --distribution -u --user --cd")},
	"op":     {verbs: words("run"), valued: words("--env-file --account")},
	"dotenv": {verbs: words("run"), valued: words("-e -f -v")},
	"cmd":    {slashFlags: true},
	"cd":     {skips: 1},
	"exec":   {},
}

// takesValue reports whether the word after a flag belongs to it.
func (l launcher) takesValue(flag string) bool {
	if l.switches == nil {
		return slices.Contains(l.valued, flag) || slices.Contains(l.naming, flag) || l.runsLine(flag)
	}
	if strings.HasPrefix(flag, "--") {
		return !slices.Contains(l.switches, flag)
	}
	// Short flags may be run together, as in -it, and a value may follow at once, as in -p8080:80.
	return len(strings.TrimLeft(flag, "-itdqPTD")) == 1
}

// runsLine is true of -c, and of a shell's flags that end in it, such as -lc.
func (l launcher) runsLine(flag string) bool {
	return l.shell && !strings.HasPrefix(flag, "--") && strings.HasSuffix(flag, "c")
}
