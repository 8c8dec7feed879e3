package retrieval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

func (g *golden) addTask(number int, line string) error {
	var row struct {
		versioned
		ID, Group id
		Suite     string
		Expected  json.RawMessage
		Forbidden []id
		Abstain   bool
	}
	if err := decodeLine(line, &row); err != nil {
		return err
	}
	gains, err := readExpected(row.Expected)
	switch err = cmp.Or(err, misspelling(line)); {
	case err != nil:
		return err
	case row.ID == "":
		return errors.New(`the task has no "id"`)
	case g.known[row.ID] != nil:
		return fmt.Errorf("task %s is also on line %d", row.ID, g.known[row.ID].line)
	case row.Abstain && len(gains) > 0:
		return fmt.Errorf(`task %s has both "abstain" and "expected"`, row.ID)
	case !row.Abstain && gains == nil:
		return fmt.Errorf(`task %s has no "expected": list its right answers, or set "abstain": true`, row.ID)
	}
	for _, document := range row.Forbidden {
		if gains[document] > 0 {
			return fmt.Errorf("task %s both expects and forbids %s", row.ID, document)
		}
	}
	g.known[row.ID] = &task{
		id: row.ID, line: number, gains: gains, forbidden: row.Forbidden, group: string(row.Group), suite: row.Suite,
		abstain: len(gains) == 0,
	}
	return nil
}

// misspelling catches the fields that would be ignored as unknown, and check nothing.
func misspelling(line string) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &fields); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch lower := strings.ToLower(name); {
		case strings.HasPrefix(lower, "forb") && lower != "forbidden":
			return fmt.Errorf(`there is no field %.40q: did you mean "forbidden"?`, name)
		case strings.HasPrefix(lower, "paraphrase") && strings.HasSuffix(lower, "group"):
			return fmt.Errorf(`there is no field %.40q: did you mean "group"?`, name)
		}
	}
	return nil
}

// readExpected takes a list of ids, or an object that grades them. It returns nil if there is neither.
func readExpected(raw json.RawMessage) (map[id]int, error) {
	if raw == nil || string(raw) == "null" {
		return nil, nil
	}
	var list []id
	var grades map[string]json.Number
	if json.Unmarshal(raw, &list) != nil && json.Unmarshal(raw, &grades) != nil {
		return nil, errors.New(`"expected" must be a list of ids, or an object that gives each id a whole-number grade`)
	}
	if err := jsontext.CheckRepeats(string(raw), grades); err != nil {
		return nil, err
	}
	gains := map[id]int{}
	for _, document := range list {
		gains[document] = 1
	}
	for _, document := range slices.Sorted(maps.Keys(grades)) {
		gain, err := parseGain(string(grades[document]))
		if err != nil {
			return nil, err
		}
		gains[id(strings.TrimSpace(normal(document)))] = gain
	}
	return gains, nil
}
