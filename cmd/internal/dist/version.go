//go:build dist

package main

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

// version is a release's name, as "git describe" gives it.
type version string

func (v version) check() error {
	if !regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.-]*$`).MatchString(string(v)) || !semver.IsValid("v"+v.semantic()) {
		return fmt.Errorf("the version %q must be letters, digits, dots and hyphens: set VERSION, as in VERSION=v1.2.3", v)
	}
	return nil
}

// semantic is the version as npm and nfpm demand it. A commit that has no tag sorts before every release.
func (v version) semantic() string {
	bare := strings.TrimPrefix(string(v), "v")
	if semver.Canonical("v"+bare) == "v"+bare {
		return bare
	}
	return "0.0.0-g" + string(v)
}
