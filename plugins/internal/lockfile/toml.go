package lockfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func decodeTOML(text []byte, v any) error {
	if err := checkDepth(text); err != nil {
		return err
	}
	err := toml.Unmarshal(text, v)
	if err == nil {
		return nil
	}
	line := 1
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = fault.Position()
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if found, _, mismatch := strings.Cut(strings.TrimPrefix(cause, "cannot decode "), " into "); mismatch {
		cause = "this value cannot be a " + found // The rest spells out a Go type.
	}
	return fmt.Errorf("%d: %s", line, cause)
}

// headerLines returns the line of each of a number of tables with one header, or zeros if they are written another way.
func headerLines(text []byte, header string, count int) []int {
	var lines []int
	for number, line := range numbered(text) {
		if strings.TrimSpace(line) == header {
			lines = append(lines, number)
		}
	}
	if len(lines) != count {
		return make([]int, count)
	}
	return lines
}
