package sourcelist

import (
	"slices"
	"testing"
)

func TestAListMustAccountForAllOfItsContent(t *testing.T) {
	list := string(Append(Append(nil, Entry{"source", "a\nb", "", 3}), Entry{"base", "caf\xe9\xe9", "c1", 4}))
	want := []Entry{{"source", "a\nb", "", 3}, {"base", "caf\ufffd\ufffd", "c1", 4}}
	if got, err := Parse(list, 7); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for end := range len(list) {
		if got, err := Parse(list[:end], 7); err == nil {
			t.Errorf("%q was read as %v", list[:end], got)
		}
	}
	if got, err := Parse(list, 6); err == nil {
		t.Errorf("too little content was read as %v", got)
	}
}
