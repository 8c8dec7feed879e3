package runtimes

import (
	"fmt"
	"os/exec"
)

const openCodePluginFile = ".opencode/plugins/uah.js"

const openCodeSource = `// uah init writes this file, and uah verify checks it. It puts each of OpenCode's tool calls to uah-hook.
import { spawnSync } from "node:child_process"
%s
const command = process.platform === "win32" ? "uah-hook opencode" : %q

export const Uah = async ({ directory }) => {
  const briefs = new Map()
%s  const send = (payload) =>
    spawnSync(command, {
      shell: true,
      cwd: directory,
      input: JSON.stringify({ ...payload, cwd: directory%s }),
      encoding: "utf8",
      timeout: %d000,
    })
  return {
%s    "tool.execute.before": async (input, output) => {
      const reply = send({ input, output })
      if (reply.status !== 0) throw new Error(reply.stderr || %q)
    },
    "tool.execute.after": async (input, output) => {
      send({ input, output })
    },
    event: async ({ event }) => {
%s      if (event.type === "session.created") briefs.set(event.properties.sessionID, send({ event }).stdout)
      if (event.type === "session.idle") send({ event })
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (briefs.get(sessionID)) output.system.push(briefs.get(sessionID))
    },
  }
}
`

func openCodePlugin(p Project) Part {
	var imports, findScript, routed, useScript, noteSpend string
	if p.Confinement != nil {
		imports, findScript, routed, useScript = openCodeImports, openCodeFindScript, ", routed", openCodeUseScript
		findScript, routed, noteSpend = findScript+openCodeSumSpend, routed+openCodeSendSpend, openCodeNoteSpend
	}
	return file(openCodePluginFile, fmt.Sprintf(openCodeSource, imports, p.HookForm.guard("opencode"), findScript, routed, HookSeconds, useScript, p.HookForm.Missing(), noteSpend))
}

func openCodeParts(p Project) []Part { return []Part{openCodePlugin(p), p.instructions("AGENTS.md")} }

// openCodeDriver calls the plugin as OpenCode does.
const openCodeDriver = `
const { input, output, cwd } = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"))
await (await Uah({ directory: cwd }))["tool.execute.before"](input, output).catch((error) => {
  console.error(error.message)
  process.exit(2)
})`

// openCodeGuard runs the plugin itself where there is a Node.js to do so, and otherwise what the plugin runs.
func openCodeGuard(p Project) (string, error) {
	plugin := openCodePlugin(p)
	if p.lacks(plugin) {
		return "", fmt.Errorf("%s is not as uah init writes it", plugin.Path)
	}
	if node, _ := exec.LookPath("node"); node != "" {
		return "node --input-type=module -e " + ShellQuote(plugin.Text+openCodeDriver), nil
	}
	return p.HookForm.guard("opencode"), nil
}

func openCodeProbe(session, dir, command string) any {
	return object{
		"input":  object{"tool": "bash", "sessionID": session},
		"output": object{"args": object{"command": command}}, "cwd": dir,
	}
}
