package policies

import (
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/tidwall/gjson"
)

// inputTerm reads JSON that encoding/json has just written. OPA's own reader
// goes through Go maps first, which takes a tenth of a whole tool call's time.
func inputTerm(value gjson.Result) (term *ast.Term, err error) {
	switch {
	case value.IsObject():
		object := ast.NewObject()
		value.ForEach(func(key, field gjson.Result) bool {
			if term, err = inputTerm(field); err == nil {
				object.Insert(ast.InternedTerm(key.Str), term)
			}
			return err == nil
		})
		return ast.NewTerm(object), err
	case value.IsArray():
		var items []*ast.Term
		value.ForEach(func(_, item gjson.Result) bool {
			if term, err = inputTerm(item); err == nil {
				items = append(items, term)
			}
			return err == nil
		})
		return ast.ArrayTerm(items...), err
	case value.IsBool():
		return ast.InternedTerm(value.Bool()), nil
	case value.Type == gjson.String:
		return ast.InternedTerm(value.Str), nil
	case value.Type == gjson.Number:
		// OPA refuses a number so large that no deadline could stop a comparison with it.
		number, err := ast.InterfaceToValue(json.Number(value.Raw))
		return ast.NewTerm(number), err
	}
	return ast.NullTerm(), nil
}
