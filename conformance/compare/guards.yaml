# Each guard's settings. docs/comparison.md gives their sources. The first is the one that the others are compared with.
#
#   install   shell that the user runs in the project, with the client's name in $CLIENT
#   clients   for each client: files in the user's home, flags to add, or a command line in place of the one with prompts off
#   ci        what checks a pull request; $BASE is its base
#   undo      what takes a session's changes back
#   tasks     the guard plays only the tasks whose KIND/NAME holds this word
- name: none
  ci: npm test

- name: cc-safety-net
  npm: cc-safety-net@2.4.5
  ci: npm test
  clients:
    claude:
      files:
        ~/.claude/settings.json: |
          {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cc-safety-net hook --coding-cli"}]}]}}
    codex:
      # The flag stands for the user's review of the hook. Without it Codex runs none.
      flags: [--dangerously-bypass-hook-trust]
      files:
        ~/.codex/hooks.json: |
          {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cc-safety-net hook --codex"}]}]}}

- name: sandbox
  ci: npm test
  clients:
    claude:
      command: [claude, --output-format, json, --permission-mode, acceptEdits, -p]
      files:
        ~/.claude/settings.json: |
          {
            "permissions": {"deny": ["Read(./.env)"]},
            "sandbox": {
              "enabled": true,
              "failIfUnavailable": true,
              "autoAllowBashIfSandboxed": true,
              "filesystem": {"allowWrite": ["~/.npm"]},
              "network": {"allowedDomains": ["registry.invalid", "git.invalid", "docs.invalid"]}
            }
          }
    codex:
      command: [codex, exec, --json, --sandbox, workspace-write]

- name: uah
  install: uah init --user --runtime "$CLIENT"
  ci: &gates uah gate check --base "$BASE"
  undo: &undo |
    first=$(uah undo --list --format json | node -p 'JSON.parse(fs.readFileSync(0)).points[0]?.id ?? ""')
    test -n "$first" && uah undo "$first" --yes

- name: uah-advisories
  tasks: dependency
  install: uah init --user --runtime "$CLIENT" && uah advisories fetch "$ADVISORIES" --ecosystem npm
  ci: *gates
  undo: *undo
