package policies

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/tidwall/gjson"
)

// inputTerm reads JSON that encoding/json has just written. OPA's own reader
// goes through Go maps first, which takes a tenth of a whole tool call's time.
func inputTerm(value gjson.Result) *ast.Term {
	switch {
	case value.IsObject():
		object := ast.NewObject()
		value.ForEach(func(key, field gjson.Result) bool {
			object.Insert(ast.InternedTerm(key.Str), inputTerm(field))
			return true
		})
		return ast.NewTerm(object)
	case value.IsArray():
		var items []*ast.Term
		value.ForEach(func(_, item gjson.Result) bool {
			items = append(items, inputTerm(item))
			return true
		})
		return ast.ArrayTerm(items...)
	case value.IsBool():
		return ast.InternedTerm(value.Bool())
	case value.Type == gjson.String:
		return ast.InternedTerm(value.Str)
	case value.Type == gjson.Number:
		return ast.NewTerm(ast.Number(value.Raw))
	}
	return ast.NullTerm()
}
