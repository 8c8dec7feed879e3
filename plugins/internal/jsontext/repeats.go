package jsontext

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// RepeatError is a key that an object gives twice, with different values. Go keeps the last value,
// and other readers keep the first, so a second "results" could hide what a person was shown.
type RepeatError struct {
	Key string
	// Offset is the first byte of the second key.
	Offset int
}

func (e RepeatError) Error() string {
	return fmt.Sprintf("%.60q is given twice, so one of its values would go unread", e.Key)
}

// CheckRepeats returns a [RepeatError] if decoding valid JSON into v loses a value. Keys that v has no place for are free.
func CheckRepeats(text string, v any) error {
	return checkRepeats(gjson.Parse(text), reflect.TypeOf(v))
}

func checkRepeats(value gjson.Result, into reflect.Type) (err error) {
	for into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	switch kind := into.Kind(); {
	case kind == reflect.Slice && into.Elem().Kind() != reflect.Uint8 && value.IsArray():
		value.ForEach(func(_, item gjson.Result) bool {
			err = checkRepeats(item, into.Elem())
			return err == nil
		})
	case (kind == reflect.Struct || kind == reflect.Map) && value.IsObject():
		seen := map[string]string{}
		value.ForEach(func(key, member gjson.Result) bool {
			name, memberType := destination(into, key.Str)
			if memberType == nil {
				return true
			}
			if earlier, repeated := seen[name]; repeated && earlier != member.Raw {
				err = RepeatError{key.Str, key.Index}
				return false
			}
			seen[name] = member.Raw
			err = checkRepeats(member, memberType)
			return err == nil
		})
	}
	return err
}

// destination returns the name and type that a key is stored under. A struct's fields match in any case.
func destination(into reflect.Type, key string) (string, reflect.Type) {
	if into.Kind() == reflect.Map {
		return key, into.Elem()
	}
	for _, f := range fieldsOf(into) {
		if strings.EqualFold(f.Name, key) {
			return f.Name, f.Type
		}
	}
	return "", nil
}

var fieldsByType sync.Map

// fieldsOf lists a struct's fields under their JSON names.
func fieldsOf(t reflect.Type) []reflect.StructField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]reflect.StructField)
	}
	var fields []reflect.StructField
	for _, f := range reflect.VisibleFields(t) {
		if f.IsExported() && !f.Anonymous {
			tag, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			f.Name = cmp.Or(tag, f.Name)
			fields = append(fields, f)
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
