package lockfile

import (
	"errors"
	"fmt"
	"strings"
)

// readGradle reads lines such as "group:name:1.0=compileClasspath". The file does not say who needs a package.
func readGradle(text []byte) (*Lock, error) {
	if len(text) == 0 {
		return nil, errors.New("1: the file is empty or cut short")
	}
	g := newGraph("maven")
	for number, line := range numbered(text) {
		coordinates, configurations, _ := strings.Cut(strings.TrimSpace(line), "=")
		if coordinates == "" || coordinates == "empty" || coordinates[0] == '#' {
			continue
		}
		parts := strings.SplitN(strings.TrimSpace(coordinates), ":", 3)
		if len(parts) < 3 || parts[2] == "" {
			return nil, fmt.Errorf("%d: expected group:name:version", number)
		}
		p := Package{Name: parts[0] + ":" + parts[1], Version: parts[2], Line: number, Development: configurations != ""}
		for configuration := range strings.SplitSeq(configurations, ",") {
			p.Development = p.Development && strings.Contains(strings.ToLower(configuration), "test")
		}
		g.add(p)
	}
	return g.finish(), nil
}
