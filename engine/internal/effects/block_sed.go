package effects

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sedAddress matches a line's number, a range of them, $ or a pattern, and then the command's letter.
var sedAddress = lazyRegexp(`^[\s;]*(?:(\d+)(?:,(\d+))?|(\$)|/((?:[^/\\\n]|\\.)+)/)?\s*([sdaic])`)

// noteSed follows sed -i, as far as its plain commands go: s, d, a, i and c.
func (a *Analysis) noteSed(c *command, scripts, files []string) {
	script := strings.Join(scripts, "\n")
	if !c.Is("in-place") || !known(script) || c.Has("--file", "-n", "--quiet", "--silent", "-z", "--null-data") {
		return
	}
	for _, name := range files {
		// After another change, the lines' numbers are no longer those on the disk.
		if f := a.blockFile(a.absolute(name)); f != nil && (a.spared[f.path] == 0 || !strings.ContainsAny(script, "0123456789")) {
			if newSedReading(f.text, c.Has("-E", "-r", "--regexp-extended")).spares(script) {
				a.spare(f)
			}
		}
	}
}

// A sedReading holds the lines of a block, of which the first has the number first.
type sedReading struct {
	block        []string
	first, lines int
	extended     bool
	flags        string
}

func newSedReading(text string, extended bool) sedReading {
	block := blockOf(text)
	before, _, _ := strings.Cut(text, block)
	return sedReading{
		block: strings.Split(block, "\n"), extended: extended,
		first: strings.Count(before, "\n") + 1, lines: strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1,
	}
}

// spares reports whether no command of a script can change the block. It is false for a script that it cannot read.
func (r sedReading) spares(script string) bool {
	if strings.Contains(script, "uah:") {
		return false
	}
	for strings.Trim(script, " \t\n;") != "" {
		m := sedAddress().FindStringSubmatch(script)
		if m == nil {
			return false
		}
		chosen := r.addressed(m[1], m[2], m[3] != "", m[4])
		var changes bool
		if script, changes = r.command(m[5], script[len(m[0]):], chosen); changes {
			return false
		}
	}
	return true
}

// addressed returns the places in the block of the lines that an address chooses.
func (r sedReading) addressed(from, to string, last bool, pattern string) (chosen []int) {
	low, high := 0, r.lines
	if from != "" {
		low, _ = strconv.Atoi(from)
		high, _ = strconv.Atoi(to)
	} else if last {
		low = r.lines
	}
	for i, line := range r.block {
		if n := r.first + i; low <= n && n <= max(low, high) && r.mayMatch(pattern, line) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// command reads one command after its letter, and returns the rest of the script.
func (r sedReading) command(letter, script string, chosen []int) (rest string, changes bool) {
	switch letter {
	case "d":
		return script, len(chosen) > 0
	case "s":
		return r.substitution(script, chosen)
	case "a": // Text after the last mark, or before the first, is outside the block.
		chosen = slices.DeleteFunc(chosen, func(i int) bool { return i == len(r.block)-1 })
	case "i":
		chosen = slices.DeleteFunc(chosen, func(i int) bool { return i == 0 })
	}
	_, rest, _ = strings.Cut(strings.NewReplacer(`\\`, "", "\\\n", "").Replace(script), "\n")
	return rest, len(chosen) > 0
}

func (r sedReading) substitution(script string, chosen []int) (rest string, changes bool) {
	if script == "" {
		return "", true
	}
	mark := regexp.QuoteMeta(script[:1])
	part := `((?:[^` + mark + `\\\n]|\\(?s:.))*)` + mark
	whole, err := regexp.Compile(`^` + mark + part + part + `[gIi\d]*`)
	if err != nil {
		return "", true
	}
	m := whole.FindStringSubmatch(script)
	if m == nil {
		return "", true
	}
	if flags := m[0][strings.LastIndex(m[0], script[:1]):]; strings.ContainsAny(flags, "Ii") {
		r.flags = "(?i)"
	}
	return script[len(m[0]):], slices.ContainsFunc(chosen, func(i int) bool { return r.mayMatch(m[1], r.block[i]) })
}

// sedSpecial matches an escape, or a character that means something only in the extended syntax.
var sedSpecial = lazyRegexp(`\\.|[(){}+?|]`)

// mayMatch is also true if the pattern cannot be read.
func (r sedReading) mayMatch(pattern, line string) bool {
	pattern = sedSpecial().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == `\<`, token == `\>`:
			return `\b`
		case token == "\\`", token == `\'`:
			return ""
		case r.extended, !strings.ContainsAny(token, "(){}+?|"):
			return token
		case len(token) == 1:
			return `\` + token
		}
		return token[1:]
	})
	matches, err := regexp.MatchString(r.flags+pattern, line)
	return matches || err != nil
}
