package inputs

import (
	"slices"
	"strings"
)

// PathsFor lists the repository's files for a check that is given coverage reports.
// Only with that list can it tell two files of one name from one file under two.
func (s Source) PathsFor(given []Input) ([]Input, error) {
	if !slices.ContainsFunc(given, func(input Input) bool { return input.Role == "coverage" }) {
		return nil, nil
	}
	var list strings.Builder
	for _, file := range s.Files {
		list.WriteString(file.Path + "\n")
	}
	input, err := s.Copy("paths", "paths", strings.NewReader(list.String()))
	return []Input{input}, err
}
