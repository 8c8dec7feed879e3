package policies

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/util"
)

// addData puts a data file's value under its folder's name, as OPA does.
func addData(data map[string]any, dir, text string) error {
	var value any
	if err := util.Unmarshal([]byte(text), &value); err != nil {
		return fmt.Errorf("a data file holds one JSON or YAML value: %w", err)
	}
	if !json.Valid([]byte(text)) {
		documents, err := yamlDocuments(text)
		if err != nil || len(documents) > 1 {
			return errors.New("a data file holds one JSON or YAML value, and this one goes on after it")
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	if dir != "." {
		for _, folder := range slices.Backward(strings.Split(dir, "/")) {
			value = map[string]any{folder: value}
		}
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return errors.New("the top data file holds one JSON or YAML object: put any other value in NAME/data.json, to read it as data.NAME")
	}
	return mergeData(data, fields)
}

// mergeData joins objects at any depth. Any other value may be given only once.
func mergeData(data, fields map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		earlier, taken := data[name]
		if !taken {
			data[name] = fields[name]
			continue
		}
		into, wasObject := earlier.(map[string]any)
		from, isObject := fields[name].(map[string]any)
		if !wasObject || !isObject {
			return fmt.Errorf("another data file already defines %q", name)
		}
		if err := mergeData(into, from); err != nil {
			return err
		}
	}
	return nil
}
