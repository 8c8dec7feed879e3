package effects

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// withoutShowing runs a statement, and takes back its facts about secrets if it is
// a plain pipeline that shows none: one that ends in a count, in names without their values, or in /dev/null.
func (a *Analysis) withoutShowing(s *syntax.Stmt, run func() string) string {
	facts := a.effects.Facts
	reads, reveals, first := len(facts["read-secret"]), len(facts["reveal-secret"]), len(a.commands)
	out := run()
	if len(facts["read-secret"]) == reads && len(facts["reveal-secret"]) == reveals {
		return out
	}
	commands := a.commands[first:]
	stages, discards := plainPipeline(s)
	if stages == 0 || stages != len(commands) || slices.ContainsFunc(commands[:stages-1], func(c *command) bool { return !passesOn(c) }) {
		return out
	}
	last := commands[stages-1]
	areSettings := !slices.ContainsFunc(facts["read-secret"][reads:], func(name string) bool { return !isSettingsFile(name) })
	// Only a whole line is sure to have its name before its first =.
	areSettings = areSettings && !slices.ContainsFunc(commands[:stages-1], func(c *command) bool {
		return c.Is("rewrites") || !c.Is("filter") && c.Reader != "grep"
	})
	counts := stages > 1 && (last.Is("counts") && !last.readAny || last.Reader == "grep" && last.Is("blind") && len(last.All("path")) == 0)
	if !counts && (!discards || !passesOn(last)) && (!last.dropsValues || !areSettings) {
		return out
	}
	for kind, kept := range map[string]int{"read-secret": reads, "reveal-secret": reveals} {
		if facts[kind] = facts[kind][:kept]; kept == 0 {
			delete(facts, kind)
		}
	}
	return a.unknown("$(" + last.Command + ")")
}

// passesOn reports whether a command sends what it reads to its output, and nowhere else.
func passesOn(c *command) bool {
	if c.Last("write")+c.Last("shell")+c.Last("preprocessor") != "" {
		return false
	}
	return c.Is("filter") || c.Is("token") || c.Reader == "grep" || c.Reader == "cut" || c.program == "tr"
}

// isSettingsFile reports whether a secret file is made of NAME=VALUE lines.
func isSettingsFile(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env") || strings.HasSuffix(base, ".vars") || strings.HasSuffix(base, ".properties")
}

// plainPipeline counts the commands of a pipeline, and reports whether its output is thrown
// away. It counts 0 if output could leave by another way than the pipes.
func plainPipeline(s *syntax.Stmt) (stages int, discards bool) {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe && len(s.Redirs) == 0 {
		before, _ := plainPipeline(pipe.X)
		after, discards := plainPipeline(pipe.Y)
		if before == 0 || after == 0 {
			return 0, false
		}
		return before + after, discards
	}
	if _, ok := s.Cmd.(*syntax.CallExpr); !ok {
		return 0, false
	}
	for _, r := range s.Redirs {
		switch {
		case r.Op == syntax.RdrIn && r.N == nil, r.N != nil && r.N.Value == "2":
		case r.N == nil && (r.Op == syntax.RdrOut || r.Op == syntax.RdrAll) && r.Word.Lit() == "/dev/null":
			discards = true
		default:
			return 0, false
		}
	}
	return 1, discards
}
