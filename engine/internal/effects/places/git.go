package places

import (
	"context"
	"os"
	"path"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
)

// gitTimeout keeps a slow repository within the hook's own deadline.
const gitTimeout = 3 * time.Second

// git runs a query that changes nothing, and returns its NUL-separated records.
func (m *Map) git(stdin string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	out, err := git.Git{Root: m.Root}.Run(ctx, []byte(stdin), args...)
	return git.Records(out), err
}

func literal(args []string, names []string) []string {
	args = append(args, "--")
	for _, name := range names {
		args = append(args, ":(literal)"+name)
	}
	return args
}

// Tracked returns the files that git tracks at or under the names.
func (m *Map) Tracked(names ...string) ([]string, error) {
	return m.git("", literal([]string{"ls-files", "-z"}, names)...)
}

// Unsaved returns the files at or under the names that no commit holds as they
// are now, and that no build would make again.
func (m *Map) Unsaved(names ...string) ([]string, error) {
	records, err := m.git("", literal([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"}, names)...)
	var unsaved []string
	for _, record := range records {
		state, name := record[:2], strings.TrimSuffix(record[3:], "/")
		kind := kindOf("./"+name, true)
		switch {
		case strings.Contains(state, "D"):
		case state == "??" && kind&Leftover != 0:
		case state == "!!" && (kind&(Leftover|Output) != 0 || isProgram(m.Root+"/"+name)):
		default:
			unsaved = append(unsaved, name)
		}
	}
	return unsaved, err
}

func isProgram(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && path.Ext(name) == ""
}

// Ignored returns those of the names that git ignores. If git cannot say, that is none.
func (m *Map) Ignored(names []string) map[string]bool {
	var asked strings.Builder
	for _, name := range names {
		asked.WriteString("./" + name + "\x00")
	}
	listed, _ := m.git(asked.String(), "check-ignore", "-z", "--stdin")
	ignored := map[string]bool{}
	for _, name := range listed {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored
}
