package effects

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// A findExpression parses find's tests. One that needs more than a file's name
// and type counts as true, so the selection errs towards too many files.
type findExpression struct {
	words   []string
	files   *selection
	dir     string
	roots   []string
	actions []findAction
	// pruned holds the tests of folders that find does not enter.
	pruned []findTest
	depth  int
}

// A findTest is nil if it may hold for any file.
type findTest func(path string, isDir bool) bool

type findAction struct {
	words []string
	when  findTest
}

func (e *findExpression) next() string {
	if len(e.words) == 0 {
		return ""
	}
	word := e.words[0]
	e.words = e.words[1:]
	return word
}

func (e *findExpression) at(words ...string) bool {
	return len(e.words) > 0 && slices.Contains(words, e.words[0])
}

func (e *findExpression) or() findTest {
	test := e.and()
	for e.at("-o", "-or", ",") {
		e.next()
		x, y := test, e.and()
		if test = nil; x != nil && y != nil {
			test = func(name string, isDir bool) bool { return x(name, isDir) || y(name, isDir) }
		}
	}
	return test
}

func both(x, y findTest) findTest {
	if x == nil {
		return y
	} else if y == nil {
		return x
	}
	return func(name string, isDir bool) bool { return x(name, isDir) && y(name, isDir) }
}

func (e *findExpression) and() (test findTest) {
	for _, pruned := range e.pruned {
		test = both(test, notBeneath(pruned))
	}
	for len(e.words) > 0 && !e.at("-o", "-or", ",") && (!e.at(")") || e.depth == 0) {
		switch word := e.next(); word {
		case "-prune":
			if test != nil {
				e.pruned = append(e.pruned, test)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			words := []string{word}
			for len(e.words) > 0 && !e.at(";", "+") {
				words = append(words, e.next())
			}
			e.next()
			e.actions = append(e.actions, findAction{words, test})
		case "-delete", "-print", "-print0", "-ls":
			e.actions = append(e.actions, findAction{[]string{word}, test})
		case "-printf", "-fprint", "-fprint0", "-fprintf", "-fls":
			e.actions = append(e.actions, findAction{[]string{word, e.next()}, test})
		default:
			test = both(test, e.test(word))
		}
	}
	return test
}

func notBeneath(pruned findTest) findTest {
	return func(name string, _ bool) bool {
		for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
			if pruned(dir, true) {
				return false
			}
		}
		return true
	}
}

func (e *findExpression) test(word string) findTest {
	switch word {
	case "(":
		e.depth++
		defer func() { e.depth--; e.next() }()
		return e.or()
	case "!", "-not":
		grouped := e.at("(") // A group may hold a test that only counts as true.
		if test := e.test(e.next()); test != nil && !grouped {
			return func(name string, isDir bool) bool { return !test(name, isDir) }
		}
	case "-name", "-iname":
		if glob := strings.ToLower(e.next()); known(glob) {
			return func(name string, _ bool) bool { return matches(glob, strings.ToLower(path.Base(name))) }
		}
	case "-path", "-wholename", "-ipath":
		return e.pathTest(e.next())
	case "-type":
		kind := e.next()
		return func(_ string, isDir bool) bool { return isDir == (kind == "d") }
	case "-empty":
		return isEmpty
	case "-maxdepth":
		if n, err := strconv.Atoi(e.next()); err == nil {
			e.files.maxDepth = n
		}
	case "-mindepth":
		e.files.minDepth, _ = strconv.Atoi(e.next()) // Unknown is 0, the widest.
	}
	return nil
}

func (e *findExpression) pathTest(glob string) findTest {
	if !known(glob) {
		return nil
	}
	return func(name string, _ bool) bool {
		if !strings.HasPrefix(e.roots[0], "/") {
			name = strings.TrimPrefix(name, e.dir+"/")
		}
		return programs.Match(glob, name) || programs.Match(glob, "./"+name)
	}
}

func isEmpty(name string, isDir bool) bool {
	if isDir {
		entries, err := os.ReadDir(name)
		return err == nil && len(entries) == 0
	}
	info, err := os.Lstat(name)
	return err == nil && info.Size() == 0
}
