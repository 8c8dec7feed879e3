package effects

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ForgetFolder says that the call may start in any folder, so its relative paths cannot be followed.
func (a *Analysis) ForgetFolder() { a.dir = a.unknown("$PWD") }

// FolderAfter follows a command line, and returns the folder that it leaves its shell in,
// or "" if that cannot be told. Succeeded says that the line ended with exit code 0.
func (a *Analysis) FolderAfter(line string, succeeded bool) string {
	start := a.dir
	if links := chainOf(line); succeeded && links != nil {
		for _, link := range links {
			a.guard(link, "")
		}
	} else {
		a.Command("", line)
	}
	// A shell that is left early never gets to report where it was.
	leaves := slices.ContainsFunc(strings.FieldsFunc(line, endsWord), func(word string) bool { return word == "exit" || word == "exec" })
	if !known(a.dir) || leaves && a.dir != start {
		return ""
	}
	return a.dir
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\n;&|(){}", r) }

// chainOf returns the commands of a line that only joins simple ones with &&. If it succeeded, they all did.
func chainOf(line string) (links []*syntax.Stmt) {
	if len(line) > maxCommandBytes || tooDeep(line) {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(withoutHoles(line)), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	first := file.Stmts[0]
	for {
		and, joined := first.Cmd.(*syntax.BinaryCmd)
		if !joined || and.Op != syntax.AndStmt || first.Negated || first.Background {
			break
		}
		first, links = and.X, append(links, and.Y)
	}
	links = append(links, first)
	slices.Reverse(links)
	for _, link := range links {
		if _, simple := link.Cmd.(*syntax.CallExpr); !simple || link.Negated || link.Background {
			return nil
		}
	}
	return links
}
