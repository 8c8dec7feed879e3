package main

import (
	"fmt"
	"io"
	"os"
)

// readTyped reads a file that was named on the command line. It may be a pipe, or "-" for standard input.
func readTyped(name string, limit int) (text []byte, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if text, err = io.ReadAll(io.LimitReader(file, int64(limit)+1)); len(text) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return text, err
}
