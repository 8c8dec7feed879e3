// uah init writes this file, and uah verify checks it. It puts each of OpenCode's tool calls to uah-hook.
import { spawnSync } from "node:child_process"

const command = process.platform === "win32" ? "uah-hook opencode" : {{json (guard "opencode")}}

export const Uah = async ({ directory }) => {
  const briefs = new Map()
  const send = (payload) =>
    spawnSync(command, {
      shell: true,
      cwd: directory,
      input: JSON.stringify({ ...payload, cwd: directory }),
      encoding: "utf8",
      timeout: {{.Seconds}}000,
    })
  return {
    "tool.execute.before": async (input, output) => {
      const reply = send({ input, output })
      if (reply.status !== 0) throw new Error(reply.stderr || {{json .Missing}})
    },
    "tool.execute.after": async (input, output) => {
      send({ input, output })
    },
    event: async ({ event }) => {
      if (event.type === "session.created") briefs.set(event.properties.sessionID, send({ event }).stdout)
      if (event.type === "session.idle") send({ event })
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (briefs.get(sessionID)) output.system.push(briefs.get(sessionID))
    },
  }
}
