// Package diffs asks one git process for the differences of many commits.
package diffs

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Span is the change from Onto to Commit. With no Onto, it is what Commit changes in its own parents.
type Span struct{ Onto, Commit string }

// Each gives visit what "git diff-tree" prints for each span, in order. The bytes are reused afterwards.
func Each(ctx context.Context, root string, spans []Span, args []string, visit func(i int, out []byte)) error {
	if len(spans) == 0 {
		return nil
	}
	// Git repeats a line that names no commit, which marks where each answer ends.
	mark := []byte("mark " + rand.Text() + "\n")
	var questions bytes.Buffer
	for _, span := range spans {
		questions.WriteString(strings.TrimSpace(span.Commit+" "+span.Onto) + "\n")
		questions.Write(mark)
	}
	cmd := git.Git{Root: root}.Command(ctx, slices.Concat([]string{"diff-tree", "--stdin", "--no-commit-id", "--root", "-r"}, args)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = &questions, &stderr
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git diff-tree: %w", err)
	}
	var answer []byte
	answered := 0
	for lines := bufio.NewReader(pipe); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		line, ended := bytes.CutSuffix(line, mark)
		if answer = append(answer, line...); ended {
			visit(answered, answer)
			answer, answered = answer[:0], answered+1
		}
	}
	if err := cmd.Wait(); err != nil || answered != len(spans) {
		return fmt.Errorf("git diff-tree stopped after %d of %d commits: %s", answered, len(spans), strings.TrimSpace(stderr.String()))
	}
	return nil
}

// File is one file's change. Before and After each hold a mode and a blob.
type File struct{ Path, Before, After string }

// Files lists the files that each span changes.
func Files(ctx context.Context, root string, spans []Span) ([][]File, error) {
	files := make([][]File, len(spans))
	return files, Each(ctx, root, spans, []string{"--raw", "-z", "--no-renames", "--ignore-submodules=none"}, func(i int, out []byte) {
		for records := git.Records(out); len(records) >= 2; records = records[2:] {
			if fields := strings.Fields(strings.TrimPrefix(records[0], ":")); len(fields) >= 4 {
				files[i] = append(files[i], File{records[1], fields[0] + fields[2], fields[1] + fields[3]})
			}
		}
	})
}

// MergeEdits lists, for each merge, the files in which it holds something that none of its parents does.
func MergeEdits(ctx context.Context, root string, merges []string) (map[string][]string, error) {
	spans := make([]Span, len(merges))
	for i, id := range merges {
		spans[i].Commit = id
	}
	edits := map[string][]string{}
	return edits, Each(ctx, root, spans, []string{"--cc", "--patch", "--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv"}, func(i int, out []byte) {
		for line := range bytes.Lines(out) {
			if rest, ok := bytes.CutPrefix(line, []byte("diff --cc ")); ok {
				name := strings.TrimSuffix(string(rest), "\n")
				if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
					name = unquoted
				}
				edits[merges[i]] = append(edits[merges[i]], name)
			}
		}
	})
}
