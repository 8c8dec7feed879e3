// Command bench measures each speed target beside its peer or baseline, in one run.
// Its arguments pick benchmarks by name.
package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

// benchmarks holds one entry per file of this package.
var benchmarks = map[string]func(*bench) error{}

func main() {
	names := os.Args[1:]
	if len(names) == 1 {
		fmt.Printf("\n%s (%s/%s, %d cores)\n", names[0], runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
		if err := runBenchmark(names[0]); err != nil {
			fmt.Fprintf(os.Stderr, "  could not run: %v\n", err)
			os.Exit(2)
		}
		return
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	// Linux counts a parent's peak memory as its child's, so each benchmark starts from a fresh process.
	code := 0
	for _, name := range names {
		one := exec.Command(os.Args[0], name)
		if one.Stdout, one.Stderr = os.Stdout, os.Stderr; one.Run() != nil {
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
