package main

import (
	"fmt"
	"os"

	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
)

// runConfined is "uah-hook exec", and returns the exit code.
func runConfined(args []string) int {
	uah, err := findUah()
	if err != nil {
		fmt.Fprintln(os.Stderr, "uah: error:", err)
		return supervise.NotStarted
	}
	return supervise.Main(uah, args)
}
