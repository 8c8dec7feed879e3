package runtimes

import "os"

// openCodeScript becomes OpenCode's shell. The call itself stays as it is, and so do the user's rules and prompts.
// OpenCode goes by a shell's name, and tells it to the model.
const openCodeScript = "opencode/bash"

// These go into the plugin: the first finds the script, and the second makes it the shell.
const (
	openCodeFindScript = `  const git = spawnSync("git", ["rev-parse", "--git-common-dir"], { cwd: directory, encoding: "utf8" })
  const script = resolve(directory, (git.stdout ?? "").trim(), "` + Launchers + "/" + openCodeScript + `")
  let ownShell, routed
`
	openCodeUseScript = `    config: async (config) => {
      if (!existsSync(script)) return
      if (config.shell !== script) ownShell = config.shell
      config.shell = script
      routed = true
    },
    "shell.env": async ({ sessionID }, { env }) => {
      env.UAH_SHELL = ownShell ?? process.env.SHELL ?? "bash"
      env.UAH_SESSION = sessionID ?? ""
    },
`
	openCodeImports = `import { existsSync } from "node:fs"
import { resolve } from "node:path"
`
)

func openCodeRouteScript(p Project) Part {
	return p.script(openCodeScript, `# This is OpenCode's shell. A tool's command is confined. A person's own command or terminal runs as it is.
[ "$1" = -c ] && [ $# = 2 ] && exec `+ShellQuote(p.Hook)+` `+ShellVerb+` opencode "$2"
[ $# -le 1 ] && exec "${UAH_SHELL:-bash}" "$@"
exec bash "$@"
`)
}

func openCodeCloneParts(p Project) []Part {
	if !p.launches() {
		return nil
	}
	return []Part{openCodeRouteScript(p)}
}

func openCodeHolding(p Project) Holding {
	switch {
	case !p.launches():
		return Holding{}
	case p.lacks(openCodeRouteScript(p)) || p.lacks(openCodePlugin(p)):
		return Holding{Detail: "in this clone its commands are not handed to uah", Next: "uah init"}
	}
	return Holding{Holder: Launcher}
}

func openCodeHolder(e Event, _ Surroundings) Holder {
	if e.routed {
		return Launcher
	}
	return Nothing
}

func unwrapOpenCode(line string) Command {
	return Command{Line: line, Shell: posixShell(os.Getenv("UAH_SHELL")), After: line}
}
