package lockfile

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// PythonRequirement reads a line such as `requests[socks]>=2; python_version < "4"`. A path or a bare address has no name.
func PythonRequirement(text string) Requirement {
	text, marker, _ := strings.Cut(strings.TrimSpace(text), ";")
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r))
	})
	r := Requirement{Name: text[:len(text)-len(rest)], Conditional: marker != ""}
	if strings.HasPrefix(strings.TrimSpace(rest), "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	r.Constraint = strings.Trim(rest, " \t()")
	switch {
	case r.Name == "" || strings.ContainsRune("-_.", rune(r.Name[0])) || isArchive(r.Name):
		return Requirement{}
	case strings.HasPrefix(r.Constraint, "@"):
		r.Constraint, r.Origin = "", Elsewhere
	case r.Constraint != "" && !strings.ContainsRune("<>=!~", rune(r.Constraint[0])):
		return Requirement{}
	}
	return r
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".whl") || strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".zip")
}

// Pinned returns the one version that a Python requirement allows, or "".
func (r Requirement) Pinned() string {
	if !strings.HasPrefix(r.Constraint, "==") || strings.ContainsAny(r.Constraint, "*,") {
		return ""
	}
	return strings.TrimLeft(r.Constraint, "= \t")
}

// requirementsFile reads pip's requirements, with the "# via" comments in which pip-compile and uv say who needs each.
type requirementsFile struct {
	*graph
	// parents holds the names that each package is needed by.
	parents map[int][]string
	inVia   bool
}

func readRequirements(text []byte) (*Lock, error) {
	file := requirementsFile{graph: newGraph("pypi"), parents: map[int][]string{}}
	pending, first := "", 0
	for number, line := range numbered(text) {
		if pending == "" {
			first = number
		}
		if start, continued := strings.CutSuffix(line, `\`); continued && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			pending += start
			continue
		}
		if err := file.line(strings.TrimSpace(pending+line), first); err != nil {
			return nil, err
		}
		pending = ""
	}
	if err := file.line(strings.TrimSpace(pending), first); err != nil {
		return nil, err
	}
	for position, p := range file.Packages {
		for _, parent := range file.parents[position] {
			if from, ok := file.positions[pythonKey(parent)]; ok {
				file.need(from, pythonKey(p.Name))
			} else {
				file.Packages[position].Direct = true
			}
		}
	}
	return file.finish(), nil
}

func (f *requirementsFile) line(line string, number int) error {
	content, comment, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
	content = strings.Replace(content, " --requirement", "-r", 1)
	content, _, _ = strings.Cut(content, " --")
	content = strings.TrimSpace(content)
	if content != "" {
		f.inVia = false
		switch r := PythonRequirement(content); {
		case r.Name != "":
			f.add(Package{Name: r.Name, Version: r.Pinned(), Origin: r.Origin, Line: number}, pythonKey(r.Name))
		case strings.HasPrefix(content, "-r"):
			f.Includes = append(f.Includes, strings.TrimLeft(content[2:], " ="))
		case strings.Contains(content, "://") && (content[0] != '-' || strings.HasPrefix(content, "-e")):
			_, egg, _ := strings.Cut(content, "#egg=")
			f.add(Package{Name: cmp.Or(PythonRequirement(egg).Name, "a package from an address"), Origin: Elsewhere, Line: number})
		case !strings.ContainsAny(content[:1], "-.$") && !strings.ContainsAny(content, `/\`) && !isArchive(content):
			return fmt.Errorf("%d: this line is not a requirement, such as requests==2.32.0", number)
		}
	}
	f.comment(comment)
	return nil
}

func (f *requirementsFile) comment(text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == ',' })
	if len(words) > 0 && words[0] == "via" {
		f.inVia, words = true, words[1:]
	} else if !strings.HasPrefix(text, "  ") {
		f.inVia = false
	}
	// A constraints file limits a version, and asks for nothing.
	if last := len(f.Packages) - 1; f.inVia && last >= 0 && len(words) > 0 && words[0] != "-c" {
		f.parents[last] = append(f.parents[last], words...)
	}
}
