package journal

import (
	"io/fs"
	"os"
)

// files are a journal's database and write-ahead log, as they were last seen.
type files [2]fs.FileInfo

func statFiles(database string) (f files) {
	f[0], _ = os.Stat(database)
	f[1], _ = os.Stat(database + "-wal")
	return f
}

// Current reports whether the journal's files are still those that it has open.
// After "git clean -x", say, writes would succeed and be lost: open it again.
func (j *Journal) Current() bool {
	j.seenMu.Lock()
	defer j.seenMu.Unlock()
	now := statFiles(j.file)
	for i, was := range j.seen {
		if was != nil && (now[i] == nil || !os.SameFile(now[i], was) || now[i].Mode() != was.Mode() || now[i].Size() < was.Size()) {
			return false
		}
	}
	j.seen = now
	return now[0] != nil
}
