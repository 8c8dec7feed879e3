package programs

import "strings"

// Meant returns the program of the table that a name is one slip of the
// fingers away from, as gti is from git, or "" if there is not exactly one.
func Meant(name string) string {
	meant := ""
	for candidate := range table() {
		if candidate[0] == '(' || !isSlip(name, candidate) {
			continue
		}
		if meant != "" {
			return ""
		}
		meant = candidate
	}
	return meant
}

// isSlip reports whether typed is meant with two letters swapped, or one doubled. In a long
// name, one letter may also be added, dropped or wrong: short names are too alike for that.
func isSlip(typed, meant string) bool {
	const shortest, long = 3, 5
	if len(typed) < shortest || len(typed) > len(meant)+1 || len(meant) > len(typed)+1 {
		return false
	}
	same := 0
	for same < min(len(typed), len(meant)) && typed[same] == meant[same] {
		same++
	}
	got, want := typed[same:], meant[same:]
	switch {
	case len(got) > 1 && len(want) > 1 && got[0] == want[1] && got[1] == want[0] && got[2:] == want[2:]:
		return true
	case same > 0 && got == typed[same-1:same]+want:
		return true
	case len(typed) < long || same == 0 || strings.ContainsAny(got, "0123456789"):
		return false
	}
	return got != "" && got[1:] == want || want != "" && want[1:] == got || got != "" && want != "" && got[1:] == want[1:]
}
