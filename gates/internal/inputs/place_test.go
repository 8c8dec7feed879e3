package inputs

import (
	"testing"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

func TestPlace(t *testing.T) {
	var files []tree.File
	for _, name := range []string{"a/util.js", "api/src/test/java/com/acme/CartTest.java", "b/util.js", "cart/cart_test.go", "cart_test.go"} {
		files = append(files, tree.File{Path: name})
	}
	for name, want := range map[string]string{
		"cart_test.go":                       "cart_test.go",
		"example.com/shop/cart/cart_test.go": "cart/cart_test.go",
		"example.com/shop/cart_test.go":      "cart_test.go",
		"com/acme/CartTest.java":             "api/src/test/java/com/acme/CartTest.java",
		"C:/ci/b/util.js":                    "b/util.js",
		"util.js":                            "util.js",
		"org/other/CartTest.java":            "org/other/CartTest.java",
	} {
		if got := Place(name, files); got != want {
			t.Errorf("Place(%q) = %q, want %q", name, got, want)
		}
	}
}
