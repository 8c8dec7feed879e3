//go:build !unix

package assets

import "os"

// statBelow leaves every file to the usual way.
func statBelow(*os.File, string, *file) bool { return false }
