package effects

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirected follows a statement whose input or output is redirected.
func (a *Analysis) redirected(s *syntax.Stmt, stdin string) string {
	type target struct {
		path                       string
		stdout, appends, opensOnly bool
	}
	var targets []target
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.RdrIn, syntax.DplIn:
			if text := a.redirectedInput(r); r.N == nil || r.N.Value == "0" {
				stdin = text
			} else {
				a.contents["/dev/fd/"+r.N.Value] = text
			}
		default:
			stdout := r.N == nil || r.N.Value == "1"
			opensOnly := !stdout && (r.N.Value != "2" || s.Cmd == nil)
			for _, path := range a.fields(r.Word) {
				if r.Op != syntax.DplOut || strings.Trim(path, "0123456789-") != "" {
					appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
					targets = append(targets, target{path, stdout, appends, opensOnly})
				}
			}
		}
	}
	dir, reads := a.dir, len(a.effects.Reads)
	out := a.compound(s.Cmd, stdin)
	if s.Cmd == nil && len(targets) == 0 {
		return stdin // $(<file)
	}
	a.dir, dir = dir, a.dir // The shell opens the files before the command can change directory.
	taken := false
	for _, t := range targets {
		if !t.stdout {
			a.writeStream(t.path, t.appends, t.opensOnly)
			continue
		}
		taken = true
		// The shell empties the file before the command can read it.
		if name := a.absolute(t.path); !t.appends && known(name) && slices.Contains(a.effects.Reads[reads:], a.places.Locate(name).Name) {
			a.change(t.path, emptied)
		}
		a.store(t.path, out, t.appends)
	}
	a.dir = dir
	if taken {
		return ""
	}
	return out
}

// writeStream records that a stream whose text is not followed, such as stderr, goes to a file.
// Where the file is only opened, as by exec 3>FILE, nothing is known to take the place of what it held.
func (a *Analysis) writeStream(path string, appends, opensOnly bool) {
	if !appends {
		a.noteOverwrite(path)
	}
	if opensOnly && !appends && a.holdsSomething(path) {
		a.change(path, emptied)
	} else {
		a.write(path)
	}
}

// holdsSomething reports whether a path is a file with content. A lock file, which is opened the same way, has none.
func (a *Analysis) holdsSomething(name string) bool {
	resolved := a.absolute(name)
	if !known(resolved) || !a.places.Local() {
		return false
	}
	info, err := os.Stat(resolved)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// redirectedInput returns the text that a redirection opens for reading.
func (a *Analysis) redirectedInput(r *syntax.Redirect) (text string) {
	switch r.Op {
	case syntax.WordHdoc:
		return a.text(r.Word) + "\n"
	case syntax.DplIn:
		return a.contents["/dev/fd/"+a.text(r.Word)]
	case syntax.RdrIn:
		for _, path := range a.fields(r.Word) {
			text += a.read(path)
		}
		return text
	}
	return a.heredoc(r)
}

func (a *Analysis) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return "\n"
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit() // A quoted delimiter turns expansion off.
	}
	return a.quoted(r.Hdoc.Parts, "$`\\")
}
