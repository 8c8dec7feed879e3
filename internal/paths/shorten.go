package paths

import (
	"cmp"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// homeName stands for the user's home folder.
const homeName = "~"

// ShortenHome writes this user's home folder as ~, so that a text does not give the user's name away.
func ShortenHome(text string) string {
	home, _ := os.UserHomeDir() // with none, there is nothing to hide
	return Shorten(text, home, homeName)
}

// Shorten replaces an absolute folder by a short name, such as "." or "~", wherever a text names that
// folder or a path inside it. With no name, paths inside it become relative and the folder itself is ".".
func Shorten(text, folder, name string) string {
	folder = strings.TrimRight(folder, `/\`)
	if folder == "" || !strings.Contains(text, folder) {
		return text
	}
	var short strings.Builder
	for done := 0; ; {
		i := strings.Index(text[done:], folder)
		if i < 0 {
			return short.String() + text[done:]
		}
		start := done + i
		end := start + len(folder)
		before, after := text[:start], text[end:]
		short.WriteString(text[done:start])
		switch {
		case continuesName(after) || endsLongerPath(before, folder, name):
			short.WriteString(folder)
		case name == "" && startsInnerPath(after) && !endsInName(before) && !strings.HasSuffix(before, "/"):
			end++ // the separator goes too
		default:
			short.WriteString(cmp.Or(name, "."))
		}
		done = end
	}
}

// continuesName tells "repo-old" and "repo.git" from "repo" at the end of a sentence.
func continuesName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
	return inName(next)
}

func startsInnerPath(after string) bool {
	return len(after) > 1 && os.IsPathSeparator(after[0]) && !unicode.IsSpace(rune(after[1]))
}

// endsLongerPath tells "src/app" and "/mnt/work/app" from the folder "/app" or "/work/app" after a flag such as -I.
func endsLongerPath(before, folder, name string) bool {
	if !endsInName(before) {
		return false
	}
	if strings.Count(folder, "/") == 1 {
		return true
	}
	// A copy of the home folder names the user just as well.
	return name != homeName && strings.HasSuffix(strings.TrimRightFunc(before, func(r rune) bool { return inName(r) || r == '.' }), "/")
}

func endsInName(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return inName(last) || last == '.'
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-~+@}*", r)
}
