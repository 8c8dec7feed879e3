package cycle

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

// inventory is the files that only an amendment may change, as they were when frozen.
type inventory struct {
	Version int `json:"version"`
	// Watched is the goal's frozen patterns and the files of rules. Blobs holds what git sees of them.
	Watched cue.Globs         `json:"watched"`
	Blobs   map[string]string `json:"blobs"`
	// Ignored holds the SHA-256 of frozen files that git does not see, such as a private holdout set.
	Ignored  map[string]string `json:"ignored"`
	GoalFile string            `json:"goal_file"`
	// GoalText is the SHA-256 of the goal as it was written, which is kept with the checkpoints.
	GoalText string `json:"goal_text"`
}

var ruleFiles = cue.Globs{cue.Dir + "/[Pp]rofile.*", cue.Dir + "/policies"}

func (m *Machine) takeInventory(ctx context.Context, rules *rules.Rules, files []tree.File) (*inventory, error) {
	inv := &inventory{Version: formatVersion, Ignored: map[string]string{}}
	inv.Watched = slices.Concat(rules.Goal.Frozen, ruleFiles, rules.Profile.Files)
	for _, name := range slices.Sorted(maps.Keys(rules.Profile.Gates)) {
		if plugin := rules.Profile.Gates[name].Plugin; strings.HasSuffix(plugin, ".wasm") {
			inv.Watched = append(inv.Watched, plugin)
		}
	}
	inv.Watched = slices.DeleteFunc(inv.Watched, func(glob string) bool { return !filepath.IsLocal(glob) })
	inv.Blobs = inv.blobs(files)
	root := os.DirFS(m.Repo.Root)
	for _, glob := range inv.Watched.Readings(own.Key{}) {
		// Where git sees some of a pattern's files, the others are caches and the like.
		if slices.ContainsFunc(files, func(f tree.File) bool { return cue.Globs{glob}.Match(f.Path) }) {
			continue
		}
		if err := inv.addIgnored(root, glob); err != nil {
			return nil, fmt.Errorf("hash the frozen files %s: %w", glob, err)
		}
	}
	var err error
	if inv.GoalFile, err = cue.Find(root, "goal"); err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(root, inv.GoalFile)
	if err == nil {
		inv.GoalText, err = m.store(ctx, text)
	}
	return inv, err
}

func (inv *inventory) addIgnored(root fs.FS, glob string) error {
	// A pattern that may match anywhere would freeze the insides of every dependency.
	if strings.HasPrefix(glob, "**") {
		return nil
	}
	return doublestar.GlobWalk(root, glob+"{,/**}", func(name string, entry fs.DirEntry) (err error) {
		if entry.Type().IsRegular() {
			inv.Ignored[name], err = fileDigest(root, name)
		}
		return err
	}, doublestar.WithNoFollow())
}

func (inv *inventory) blobs(files []tree.File) map[string]string {
	blobs := map[string]string{}
	for _, file := range files {
		if inv.Watched.Match(file.Path) {
			blobs[file.Path] = file.Mode + " " + file.Blob
		}
	}
	return blobs
}

// changed lists the files that git sees and that are not as they were.
func (inv *inventory) changed(files []tree.File) []string {
	return differing(inv.Blobs, inv.blobs(files))
}

func (inv *inventory) changedIgnored(root fs.FS) []string {
	now := map[string]string{}
	for name := range inv.Ignored {
		now[name], _ = fileDigest(root, name) // a file that cannot be read is not as it was
	}
	return differing(inv.Ignored, now)
}

func differing(before, after map[string]string) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == after[name] })
}
