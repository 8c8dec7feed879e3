package git

import (
	"context"
	"path/filepath"
	"strings"
)

// SparsePatterns is the file that a worktree has once its checkout has been made sparse.
func SparsePatterns(gitDir string) string { return filepath.Join(gitDir, "info", "sparse-checkout") }

// OffDisk lists the tracked files at or below a path that git does not keep on the disk.
func (g Git) OffDisk(ctx context.Context, path string) ([]string, error) {
	out, err := g.Run(ctx, nil, "ls-files", "-t", "-z", "--", ":(literal)"+path)
	var files []string
	for _, record := range Records(out) {
		if file, skipped := strings.CutPrefix(record, "S "); skipped {
			files = append(files, file)
		}
	}
	return files, err
}
