//go:build unix

package conformance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// What a case's file is made of, when it is not text. The huge one takes no room on disk.
const (
	fifo    = `mkfifo "$0"`
	endless = `ln -s /dev/zero "$0"`
	huge    = `dd of="$0" bs=1 count=0 seek=3221225472 2>/dev/null && echo "$0" >.git/info/exclude`
)

func gateOn(name, config string) string {
	return fmt.Sprintf(`echo 'gates: %s: config: %s' >.uah/profile.cue; uah gate check %[1]s`, name, config)
}

// The limits are those of docs/limits.md. A command that reads past one runs out of memory, and so says something else.
func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	var aliases strings.Builder
	aliases.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&aliases, "a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	deep := `{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}"
	for _, c := range []struct{ file, content, command, want string }{
		{".uah/profile.cue", fifo, "uah profile show", "not a regular file"},
		{".uah/goal.cue", endless, "uah goal check", "not a regular file"},
		{".uah/profile.cue", strings.Repeat(" ", 2<<20), "uah profile show", "limit of 1 MiB"},
		{".uah/profile.json", deep, "uah profile show", "limit of 64 levels"},
		{".uah/profile.yaml", aliases.String(), "uah profile show", "aliases expand"},
		{".uah/profile.yaml", "a: [" + strings.Repeat("1,", 30_000) + "]", "uah profile show", "limit of 20000 values"},
		{".uah/claims.cue", fifo, "uah truth demote a --to blocked --reason b", "not a regular file"},
		{".uah/policies/a.rego", fifo, "uah policy lint", "not a regular file"},
		{".uah/policies/a.rego", huge, "uah policy lint", "limit of 16 MiB"},
		{".uah/policies/a.rego", strings.Repeat("a := 1\n", 1<<20), "uah policy explain ls", "limit of 4 MiB"},
		{".uah/policies/data.yaml", aliases.String(), "uah policy explain ls", "excessive aliasing"},
		{".uah/secrets-baseline.json", huge, "uah gate check secrets", "limit of 64 MiB"},
		{"f", huge, gateOn("tests", `reports: ["f"]`), "larger than 256 MiB"},
		{"f", huge, gateOn("sarif", `reports: ["f"]`), "larger than 128 MiB"},
		{"f", fifo, gateOn("licence", `sboms: ["f"]`), "not a plain file"},
		{"f", strings.Repeat("<testsuite>", 5000), gateOn("tests", `reports: ["f"]`), "more than 256 deep"},
		{".uah/policies/programs.txt", huge, "uah policy lint", "limit of 16 MiB"},
		{"package-lock.json", strings.Repeat(" ", 65<<20), "echo 'edition: 2' >.uah/profile.cue; uah gate check dependencies", "larger than 64 MiB"},
		{"f.json", huge, "echo a==1 >requirements.txt; " + gateOn("dependencies", `advisories: ["f.json"]`), "larger than 32 MiB"},
		{"f", endless, "uah approve --import f", "4 MiB"},
		{"f", endless, "git commit -qm a --allow-empty; uah audit HEAD --trust f", "limit of 1 MiB"},
		{".claude/settings.json", fifo, "uah init --runtime claude", "not a plain file"},
		{".uah/f", fifo, `echo 'install: templates: g: from: "f"' >.uah/profile.cue; uah init --runtime claude`, "not a plain file"},
		{"f", deep, "uah hook claude <f", "limit of 128 levels"},
		{"f", endless, "uah assets eval f", "limit of 256 MiB"},
		{"f", endless, "uah policy eval --input f", "limit of 64 MiB"},
		{"f", endless, "uah key show f", "limit of 64 KiB"},
		{"f", endless, "uah gate check --bundle b --keyless --identity-token f", "limit of 64 KiB"},
		{"f", endless, "uah evidence verify b --certificate-identity a --certificate-oidc-issuer b --trusted-root f", "limit of 1024 KiB"},
	} {
		s := newSite(t, "")
		prepare := c.content
		if prepare != fifo && prepare != endless && prepare != huge {
			s.write(c.file, c.content)
			prepare = "true"
		}
		cmd := exec.Command("sh", "-c", `mkdir -p .uah "$(dirname "$0")" && `+prepare+" && ulimit -d 2000000 && "+c.command, c.file)
		cmd.Dir, cmd.Env = s.repo, s.env
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), c.want) {
			t.Errorf("%s with %s: want %q, got exit code %d and %.300s", c.command, c.file, c.want, cmd.ProcessState.ExitCode(), out)
		}
	}
}
