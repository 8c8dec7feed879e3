package install

import (
	"fmt"
	"os/exec"
)

const openCodePlugin = ".opencode/plugins/uah.js"

var opencode = runtime{
	name: "opencode", programs: []string{"opencode"}, traces: []string{".opencode", "opencode.json", "opencode.jsonc"}, skills: sharedSkills,
	parts: func(p *project) []part {
		return []part{file(openCodePlugin, p.text("opencode.js")), p.instructions("AGENTS.md")}
	},
	guard: openCodeGuard,
	payload: func(dir, command string) any {
		return map[string]any{
			"input":  map[string]string{"tool": "bash", "sessionID": probeSession},
			"output": map[string]any{"args": map[string]string{"command": command}}, "cwd": dir,
		}
	},
	can: Abilities{Timeout: true, Subfolder: true},
}

// openCodeDriver calls the plugin as OpenCode does.
const openCodeDriver = `
const { input, output, cwd } = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"))
await (await Uah({ directory: cwd }))["tool.execute.before"](input, output).catch((error) => {
  console.error(error.message)
  process.exit(2)
})`

// openCodeGuard runs the plugin itself where there is a Node.js to do so, and otherwise what the plugin runs.
func openCodeGuard(p *project) (string, error) {
	source := p.text("opencode.js")
	if installed, _, _ := p.shared.read(openCodePlugin); digestText(installed) != digestText([]byte(source)) {
		return "", fmt.Errorf("%s is not as uah init writes it", openCodePlugin)
	}
	if node, _ := exec.LookPath("node"); node != "" {
		return "node --input-type=module -e " + shellQuote(source+openCodeDriver), nil
	}
	return guardLine("opencode"), nil
}
