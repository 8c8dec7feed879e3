package mcp

import (
	"strings"
	"testing"
)

// Each line is a command, its name, and the name that release 1 gave it.
const names = `
npx -y @modelcontextprotocol/server-filesystem@1.2.3 . | filesystem | filesystem
npx @playwright/mcp@latest | playwright | playwright
npx --registry https://npm.example.com -y @acme/wiki | wiki | npm.example
npx -y -p @acme/wiki wiki-mcp | wiki | wiki
npx -y mcp-remote https://mcp.example.com/sse --header X:y | mcp.example.com | remote
npx tsx /opt/tickets/src/index.ts | tickets | tsx
pnpm dlx @acme/wiki | wiki | wiki
cmd /c npx.cmd -y @acme/wiki | wiki | cmd
node --env-file prod.env -r dotenv/config /opt/tickets/dist/index.js | tickets | prod
node dist/index.js /home/ann/notes | server | notes
deno run --allow-net -c deno.json npm:wiki@2 | wiki | server
env -u DEBUG TOKEN=x /usr/bin/node /opt/tickets/dist/index.js | tickets | DEBUG
uvx mcp-server-git==0.6 --repository . | git | git
uvx --python 3.12 --with httpx wiki>=2 | wiki | 3
uvx --from git+https://example.com/acme/wiki.git@v2 start | wiki | wiki
uv --directory /opt/weather run server.py | weather | weather
uv run --directory . --with mcp[cli] weather.py | weather | mcp[cli]
python3 server.py | server | server
python3.12 -W ignore -m wiki.server | wiki | ignore
java -Xmx1g -jar /opt/wiki-1.2.3-all.jar | wiki | wiki-1.2.3-all
go run -tags stdio example.com/wiki/v2@latest | wiki | stdio
dotnet run -c Release --project /src/Wiki | Wiki | dotnet
docker run -i --rm example.com:5000/team/wiki:2 | wiki | wiki
docker run -i --rm -e API_TOKEN -v ./data:/data --network host acme/wiki serve | wiki | API_TOKEN
docker --context remote run -ie TOKEN -p8080:80 --name=a --init mcp/wiki@sha256:ab | wiki | remote
podman run --mount type=bind,src=/a,dst=/b --user 1000 --entrypoint node wiki | wiki | 1000
docker compose -f stack.yml run --rm -T wiki | wiki | compose
docker exec -i -u app wiki node server.js | wiki | app
op run --env-file prod.env -- npx -y @acme/wiki | wiki | op
`

func TestAServerIsNamedAfterWhatItIs(t *testing.T) {
	for line := range strings.Lines(strings.TrimPrefix(names, "\n")) {
		cells := strings.Split(strings.TrimSpace(line), " | ")
		command := strings.Fields(cells[0])
		if name, former := NameOf(command), FormerNameOf(command); name != cells[1] || former != cells[2] {
			t.Errorf("%s: got %s, formerly %s", cells[0], name, former)
		}
	}
	if got := NameOf([]string{"bash", "-lc", "cd /opt/x && exec npx -y @acme/wiki --port 1"}); got != "wiki" {
		t.Errorf("a shell's line: got %s", got)
	}
}
