// Command bench measures each speed target beside its peer or baseline, in one run.
// Its arguments pick benchmarks by name.
package main

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
)

// benchmarks holds one entry per file of this package.
var benchmarks = map[string]func(*bench) error{}

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	code := 0
	for _, name := range names {
		fmt.Printf("\n%s\n", name)
		if err := runBenchmark(name); err != nil {
			fmt.Fprintf(os.Stderr, "  could not run: %v\n", err)
			code = 2
		}
	}
	os.Exit(code)
}

func runBenchmark(name string) error {
	measure, ok := benchmarks[name]
	if !ok {
		return fmt.Errorf("the benchmarks are %v", slices.Sorted(maps.Keys(benchmarks)))
	}
	b, err := newBench()
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	return measure(b)
}
