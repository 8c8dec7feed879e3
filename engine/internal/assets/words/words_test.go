package words

import (
	"slices"
	"testing"
)

func TestRelatedWordsAreNearerThanUnrelatedOnes(t *testing.T) {
	for _, c := range [][3]string{{"rain", "weather", "invoice"}, {"error", "mistake", "banana"}, {"delete", "remove", "guitar"}} {
		if near, far := Dot(Vector(c[0]), Vector(c[1])), Dot(Vector(c[0]), Vector(c[2])); near < far+0.2 {
			t.Errorf("%v: %.2f and %.2f", c, near, far)
		}
	}
	if Vector("zzqx") != nil || Rarity("the") > Rarity("database") {
		t.Error("the table knows too much or too little")
	}
}

func TestNamesAreSplitIntoWords(t *testing.T) {
	for name, want := range map[string][]string{"loadtest": {"load", "test"}, "releasenoteswriter": {"release", "notes", "writer"}, "database": nil, "xqzzvv": nil} {
		if got := Split(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
