// Mutate breaks each built-in rule in every small way, and demands that a Rego test notices.
//
// Its arguments, if any, are parts of file names, such as "transition/" or "closure".
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

func main() {
	debug.SetGCPercent(800) // compiling makes little but garbage
	total, err := run(context.Background(), os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(2)
	}
	fmt.Printf("%d mutants killed, %d survived; %d more did not compile\n", total[killed], total[survived], total[invalid])
	if total[survived] > 0 {
		os.Exit(1)
	}
}

func run(ctx context.Context, only []string) (map[fate]int, error) {
	folders, err := filepath.Glob("policies/builtin/*")
	if err != nil {
		return nil, err
	}
	total := map[fate]int{}
	for _, folder := range folders {
		s, err := load(ctx, folder)
		if err != nil {
			return nil, err
		}
		for _, file := range slices.Sorted(maps.Keys(s)) {
			chosen := len(only) == 0 || slices.ContainsFunc(only, func(part string) bool { return strings.Contains(file, part) })
			if !chosen || filepath.Dir(file) != folder || strings.HasSuffix(file, testSuffix) {
				continue
			}
			for m := range mutants(s[file]) {
				f := s.try(ctx, file, m.module)
				if total[f]++; f == survived {
					fmt.Printf("%s:%d: no test fails when %s\n", file, m.line, m.change)
				}
			}
		}
	}
	if len(total) == 0 {
		return nil, errors.New("no rule matches: run make mutate at the repository's root")
	}
	return total, nil
}
