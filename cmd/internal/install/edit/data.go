package edit

import (
	"fmt"
	"math"
)

// plain gives every parser's output the types that encoding/json uses.
func plain(value any) any {
	switch v := value.(type) {
	case nil, bool, string:
		return v
	case int:
		return float64(v)
	case int64:
		return float64(v)
	case float64:
		if !math.IsNaN(v) {
			return v
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = plain(item)
		}
		return list
	case map[string]any:
		return plainMap(v)
	case map[any]any:
		return plainMap(v)
	}
	return fmt.Sprint(value)
}

func plainMap[K comparable](fields map[K]any) map[string]any {
	out := make(map[string]any, len(fields))
	for key, field := range fields {
		name, isText := any(key).(string)
		if !isText { // In YAML 0, 0.0 and "0" are three keys.
			name = fmt.Sprintf("%T %[1]v", key)
		}
		out[name] = plain(field)
	}
	return out
}

// essence drops empty containers, which the formats differ in being able to write.
func essence(value any) any {
	switch v := value.(type) {
	case []any:
		if len(v) == 0 {
			return nil
		}
	case map[string]any:
		out := map[string]any{}
		for key, field := range v {
			if field = essence(field); field != nil {
				out[key] = field
			}
		}
		if len(out) == 0 {
			return nil
		}
		return out
	}
	return value
}

// descend follows path as far as it goes, and returns the value there and how many keys it followed.
func descend(data any, path []string) (value any, known int) {
	for i, key := range path {
		fields, _ := data.(map[string]any)
		field, ok := fields[key]
		if !ok {
			return data, i
		}
		data = field
	}
	return data, len(path)
}

// with changes the value at path, in place where it can.
func with(data any, path []string, change func(old any) any) any {
	if len(path) == 0 {
		return change(data)
	}
	fields, ok := data.(map[string]any)
	if !ok {
		fields = map[string]any{}
	}
	fields[path[0]] = with(fields[path[0]], path[1:], change)
	return fields
}
