package places

import "strings"

// Remotes returns the addresses that a push to each of the repository's remotes goes to. On any error it returns none.
func (m *Map) Remotes() map[string][]string {
	if !m.Local() {
		return nil
	}
	lines, _ := m.ask(func(c checkout) ([]string, error) {
		out, err := c.run("", "remote", "--verbose")
		return strings.Split(string(out), "\n"), err
	})
	remotes := map[string][]string{}
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, "\t")
		if address, pushes := strings.CutSuffix(rest, " (push)"); pushes {
			remotes[name] = append(remotes[name], address)
		}
	}
	return remotes
}
