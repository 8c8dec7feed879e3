package rules

import (
	"errors"
	"io/fs"
	"path"
	"sync/atomic"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// lastTable spares a resident server from reading the same table for every call.
var lastTable atomic.Pointer[keptTable]

type keptTable struct {
	digest string
	table  *programs.Table
}

// Programs returns the program table, with the entries that a set's owners have added.
func Programs(set *policies.Set) (*programs.Table, error) {
	if kept := lastTable.Load(); kept != nil && kept.digest == set.Digest() {
		return kept.table, nil
	}
	table, err := programs.Parse(tableFiles(set.Layers()...))
	if err != nil {
		return nil, err
	}
	lastTable.Store(&keptTable{set.Digest(), table})
	return table, nil
}

func tableFiles(layers ...policies.Layer) (files []programs.File) {
	for _, layer := range layers {
		for _, name := range layer.Tables(own.Key{}) {
			files = append(files, programs.File{Name: path.Join(layer.Dir, name), Text: layer.Files[name]})
		}
	}
	return files
}

// Lint is [policies.Lint], and also checks the program tables below dir.
func Lint(fsys fs.FS, dir string) ([]policies.Finding, error) {
	findings, err := policies.Lint(fsys, dir)
	if err != nil {
		return nil, err
	}
	layer, err := policies.ReadLayer(repositoryLayer, fsys, dir)
	if err != nil {
		return findings, nil //nolint:nilerr // The findings already say why it cannot be read.
	}
	table, err := programs.Parse(tableFiles(layer))
	add := func(fault programs.Fault, warning bool) {
		findings = append(findings, policies.Finding{File: fault.File, Line: fault.Line, Column: fault.Column, Warning: warning, Message: fault.Message})
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			fault, _ := errors.AsType[programs.Fault](each)
			add(fault, false)
		}
	}
	if table != nil {
		for _, fault := range table.Ignored {
			add(fault, true)
		}
	}
	return findings, nil
}
