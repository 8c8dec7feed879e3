package inputs

import (
	"bytes"

	"github.com/universal-agent-harness/uah/gates/internal/sandbox"
	"github.com/universal-agent-harness/uah/internal/sourcelist"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Join replaces the sources of a shard with the two files of a [sourcelist]. The sandbox makes the second from the parts.
func (s Source) Join(shard []Served) (files []Served, parts []sandbox.File, err error) {
	var list []byte
	var size int64
	parts = make([]sandbox.File, 0, len(shard))
	for _, file := range shard {
		if !isSource(file) {
			files = append(files, file)
			continue
		}
		list = sourcelist.Append(list, sourcelist.Entry{Role: file.Told.Role, Path: file.Told.Path, Commit: file.Told.Commit, Size: file.Told.Size})
		file.Found.At = ""
		parts, size = append(parts, file.Found), size+file.Told.Size
	}
	written, err := s.Copy("", sourcelist.ListRole, bytes.NewReader(list))
	const listAt, contentAt = elsewhere + "list", elsewhere + "content"
	return append(files, Served{
		Told:  sdk.File{Role: sourcelist.ListRole, At: listAt, Size: int64(len(list))},
		Found: sandbox.File{At: listAt, Folder: written.Folder, Name: written.Name, Size: int64(len(list))},
	}, Served{
		Told:  sdk.File{Role: sourcelist.ContentRole, At: contentAt, Size: size},
		Found: sandbox.File{At: contentAt, Size: size, Joined: true},
	}), parts, err
}

func isSource(file Served) bool { return file.Told.Role == SourceRole || file.Told.Role == BaseRole }
