package provenance

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
)

// FetchNext gets the records into a clone that has none of its own.
const FetchNext = "git fetch origin " + Ref + ":" + Ref

// notes holds the lines of each commit's note, as a ref had them at its tip. A ref that is not there has no tip.
type notes struct {
	tip   string
	lines map[string][][]byte
	// cut holds the commits whose notes are past the limit, and were read only up to it.
	cut []string
}

// readNotes reads the notes of the commits that are wanted.
func readNotes(ctx context.Context, root, ref string, wanted func(commit string) bool) (n notes, err error) {
	g := git.Git{Root: root}
	n.lines = map[string][][]byte{}
	if n.tip, err = g.Lookup(ctx, "rev-parse", "--quiet", "--verify", ref); err != nil || n.tip == "" {
		return n, err
	}
	listing, err := g.Run(ctx, nil, "ls-tree", "-r", "-z", n.tip)
	if err != nil {
		return n, err
	}
	blobs, err := OpenBlobs(ctx, root)
	if err != nil {
		return n, err
	}
	defer blobs.Close()
	for _, entry := range git.Records(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		commit, fields := strings.ReplaceAll(path, "/", ""), strings.Fields(about)
		if fields[1] != "blob" || !wanted(commit) {
			continue
		}
		note, err := blobs.Read(fields[2], maxNoteBytes)
		if err != nil {
			return n, fmt.Errorf("read the note of %s: %w", commit, err)
		}
		if len(note) > maxNoteBytes {
			n.cut = append(n.cut, commit)
		}
		n.lines[commit] = append(n.lines[commit], noteLines(note)...)
	}
	return n, nil
}

// Append adds lines to the notes of commits, and keeps what those hold.
func Append(ctx context.Context, root string, lines map[string][][]byte) error {
	_, err := appendTo(ctx, root, Ref, lines)
	return err
}

// appendTo returns how many lines were not there yet. It fails if another process moves the ref meanwhile.
func appendTo(ctx context.Context, root, ref string, lines map[string][][]byte) (added int, err error) {
	old, err := readNotes(ctx, root, ref, func(commit string) bool { return len(lines[commit]) > 0 })
	if err != nil {
		return 0, err
	}
	var script bytes.Buffer
	const message = "Record who wrote what\n"
	fmt.Fprintf(&script, "commit %s\ncommitter uah <> %d +0000\ndata %d\n%s", ref, time.Now().Unix(), len(message), message)
	if old.tip != "" {
		fmt.Fprintf(&script, "from %s\n", old.tip)
	}
	for _, commit := range slices.Sorted(maps.Keys(lines)) {
		had := distinct(old.lines[commit])
		if all := distinct(slices.Concat(had, lines[commit])); len(all) > len(had) {
			note := append(bytes.Join(all, []byte("\n")), '\n')
			if slices.Contains(old.cut, commit) {
				return 0, fmt.Errorf("the note of %s is larger than the limit of %d MiB, and adding to it would lose its end\nnext: git notes --ref %s edit %[1]s", commit, maxNoteBytes>>20, ref)
			}
			fmt.Fprintf(&script, "N inline %s\ndata %d\n%s", commit, len(note), note)
			added += len(all) - len(had)
		}
	}
	if added == 0 {
		return 0, nil
	}
	script.WriteString("done\n")
	_, err = git.Git{Root: root}.Run(ctx, script.Bytes(), "fast-import", "--quiet", "--done")
	return added, err
}

// distinct orders lines as git's strategy cat_sort_uniq does.
func distinct(lines [][]byte) [][]byte {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(lines), bytes.Compare), bytes.Equal)
}
