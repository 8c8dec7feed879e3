package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"
)

const testSuffix = "_test.rego"

type fate int

const (
	survived fate = iota
	killed
	invalid
)

// A subject is one folder's rules and tests, with the shared rules that they may import, by file.
type subject map[string]*ast.Module

// load refuses a subject whose tests fail as it is, since they would seem to kill every mutant.
func load(ctx context.Context, folder string) (subject, error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.rego"))
	shared, _ := filepath.Glob(filepath.Join(filepath.Dir(folder), "shared", "*.rego"))
	shared = slices.DeleteFunc(shared, func(file string) bool { return strings.HasSuffix(file, testSuffix) })
	s := subject{}
	for _, file := range append(files, shared...) {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if s[file], err = ast.ParseModule(file, string(text)); err != nil {
			return nil, err
		}
	}
	if s.test(ctx) != survived || s.narrowed("").test(ctx) != survived {
		return nil, fmt.Errorf("the tests of %s fail before any change: run opa test policies", folder)
	}
	return s, nil
}

// try runs the tests beside the file first. They kill most mutants, and compile faster than all.
func (s subject) try(ctx context.Context, file string, mutant *ast.Module) fate {
	s = maps.Clone(s)
	s[file] = mutant
	if f := s.narrowed(strings.TrimSuffix(file, ".rego") + testSuffix).test(ctx); f != survived {
		return f
	}
	return s.test(ctx)
}

// narrowed keeps every helper, but only one file's tests.
func (s subject) narrowed(keep string) subject {
	s = maps.Clone(s)
	for file, module := range s {
		if file != keep && strings.HasSuffix(file, testSuffix) {
			helpers := *module
			helpers.Rules = slices.DeleteFunc(slices.Clone(module.Rules), func(rule *ast.Rule) bool {
				return strings.HasPrefix(rule.Head.Ref()[0].String(), tester.TestPrefix)
			})
			s[file] = &helpers
		}
	}
	return s
}

func (s subject) test(ctx context.Context) fate {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	results, err := tester.NewRunner().SetModules(s).RaiseBuiltinErrors(true).SetParallel(1).RunTests(ctx, nil)
	if err != nil {
		return invalid
	}
	f := survived
	for result := range results {
		if !result.Pass() {
			f = killed
			stop()
		}
	}
	return f
}
