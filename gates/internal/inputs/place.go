package inputs

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

// Place finds the repository's file that a tool means by name, which may be an
// import path, a JVM package or a path on another machine. It is the one file
// that shares the longest ending with name. Without one, name is returned as it is.
func Place(name string, files []tree.File) string {
	if _, exact := slices.BinarySearchFunc(files, name, func(f tree.File, name string) int { return strings.Compare(f.Path, name) }); exact || name == "" {
		return name
	}
	base := path.Base(name)
	best, longest := name, 0
	for _, file := range files {
		if !strings.HasSuffix(file.Path, base) {
			continue
		}
		switch shared := sharedEnding(name, file.Path); {
		case shared > longest:
			best, longest = file.Path, shared
		case shared == longest:
			best = name
		}
	}
	return best
}

// sharedEnding scores two paths by the names that they end with in common. A path
// that is used up scores more, and a bare file name counts for nothing unless one is.
func sharedEnding(a, b string) int {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < min(len(x), len(y)) && x[len(x)-1-n] == y[len(y)-1-n] {
		n++
	}
	switch {
	case n == min(len(x), len(y)):
		return 2*n + 1
	case n > 1:
		return 2 * n
	}
	return 0
}
