package change

import "testing"

func TestSuppressionsAreKnownByTheirMarkers(t *testing.T) {
	for line, want := range map[string]string{
		"f() //nolint:errcheck":                  "nolint",
		"/* eslint-disable no-console */":        "eslint-disable",
		"  // eslint-disable-next-line":          "eslint-disable",
		"// @ts-expect-error":                    "@ts-expect-error",
		"x = f()  # type: ignore[arg-type]":      "type: ignore",
		"import os  # noqa: F401":                "noqa",
		"def f():  # pragma: no cover":           "pragma: no cover",
		"#[allow(dead_code)]":                    "allow",
		`    @SuppressWarnings("unchecked")`:     "@SuppressWarnings",
		"#pragma warning disable CS0168":         "pragma warning disable",
		"// The linter has a nolint comment.":    "",
		`names := []string{"noqa", "NOSONAR"}`:   "",
		"allow(user) // nolinter is not a word.": "",
	} {
		if got := markerOf(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
