package store

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/advisories"
)

// The limits of one set of records.
const (
	maxRecordSize = 32 << 20
	maxUnpacked   = 16 << 30
	maxRecords    = 2_000_000
	// unusedFor is how long an index is kept after its last use.
	unusedFor = 30 * 24 * time.Hour
)

// index returns the set's index, which it makes unless the folder has one for the files as they are.
func (s recordSet) index(ctx context.Context, folder string) (Indexed, error) {
	file := filepath.Join(folder, s.indexName())
	if source, err := describeIndex(file); err == nil {
		_ = os.Chtimes(file, time.Time{}, time.Now()) // At worst it is made again in a month.
		return Indexed{source, file}, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return Indexed{}, err
	}
	out, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return Indexed{}, err
	}
	defer os.Remove(out.Name())
	source, err := s.write(ctx, out)
	if err = errors.Join(err, out.Close()); err != nil {
		return Indexed{}, err
	}
	return Indexed{source, file}, s.keep(out.Name(), folder)
}

// indexName has a part for the set's place, a dash, and a part for its state.
func (s recordSet) indexName() string {
	place, state := sha256.Sum256([]byte(s.place)), sha256.Sum256(fmt.Append(nil, advisories.IndexVersion, s.state))
	return fmt.Sprintf("%x-%x", place[:12], state[:12])
}

// keep makes a file the set's index. It drops the set's earlier indexes, and any that has long been unused.
func (s recordSet) keep(file, folder string) error {
	name := s.indexName()
	place, _, _ := strings.Cut(name, "-")
	entries, _ := os.ReadDir(folder) // What stays only takes up room.
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && entry.Name() != name && (strings.HasPrefix(entry.Name(), place) || time.Since(info.ModTime()) > unusedFor) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	return os.Rename(file, filepath.Join(folder, name))
}

func describeIndex(name string) (advisories.Source, error) {
	index, file, err := OpenIndex(name)
	if err != nil {
		return advisories.Source{}, err
	}
	return index.Source, file.Close()
}

// OpenIndex opens an index file, which the caller closes.
func OpenIndex(name string) (*advisories.Index, io.Closer, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	var index *advisories.Index
	info, err := file.Stat()
	if err == nil {
		index, err = advisories.OpenIndex(file, info.Size())
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return index, file, nil
}

// indexer adds files of records to an index.
type indexer struct {
	*advisories.Writer
	source   advisories.Source
	unpacked int64
}

func (s recordSet) write(ctx context.Context, out io.Writer) (advisories.Source, error) {
	x := &indexer{Writer: advisories.NewWriter(out), source: advisories.Source{Ecosystems: map[string]int{}}}
	add := x.addZip
	if s.loose != nil {
		add = x.addLoose
	}
	digest := sha256.New()
	if err := add(ctx, s, digest); err != nil {
		return advisories.Source{}, err
	}
	x.source.SHA256 = hex.EncodeToString(digest.Sum(nil))
	return x.source, x.Finish(x.source)
}

func (x *indexer) addZip(ctx context.Context, set recordSet, digest io.Writer) error {
	file, err := os.Open(set.place)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(digest, file)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return fmt.Errorf("%s is not a whole zip file: %w", set.label, err)
	}
	for i, member := range archive.File {
		archive.File[i] = nil // A quarter of a million headers are most of the memory that this takes.
		if !strings.EqualFold(path.Ext(member.Name), ".json") || strings.HasPrefix(path.Base(member.Name), ".") {
			continue
		}
		if _, err := x.addFile(ctx, member.Open); err != nil {
			return fmt.Errorf("%s: %s %w", set.label, member.Name, err)
		}
	}
	return nil
}

func (x *indexer) addLoose(ctx context.Context, set recordSet, digest io.Writer) error {
	for _, file := range set.loose {
		name := filepath.ToSlash(file[len(set.place):])
		data, err := x.addFile(ctx, func() (io.ReadCloser, error) { return os.Open(file) })
		if err != nil {
			return fmt.Errorf("%s%s %w", strings.TrimSuffix(set.label, "/"), name, err)
		}
		if _, err := fmt.Fprintf(digest, "%x  .%s\n", sha256.Sum256(data), name); err != nil {
			return err
		}
	}
	return nil
}

// addFile returns the file's content. Its error reads on from the file's name.
func (x *indexer) addFile(ctx context.Context, open func() (io.ReadCloser, error)) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("was not reached: %w", err)
	}
	file, err := open()
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRecordSize+1))
	x.unpacked += int64(len(data))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot be read: %w", err)
	case len(data) > maxRecordSize:
		return nil, fmt.Errorf("is larger than %d MiB", maxRecordSize>>20)
	case x.unpacked > maxUnpacked || x.source.Records >= maxRecords:
		return nil, fmt.Errorf("is past the limit of %d records and %d GiB", maxRecords, maxUnpacked>>30)
	}
	records, err := parseRecords(data)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		x.source.Records++
		counted := map[string]bool{}
		for _, advisory := range advisoriesOf(record) {
			if ecosystem, _, _ := strings.Cut(advisory.Key, " "); !counted[ecosystem] {
				counted[ecosystem] = true
				x.source.Ecosystems[ecosystem]++
			}
			if err := x.Add(advisory); err != nil {
				return nil, fmt.Errorf("cannot be indexed: %w", err)
			}
		}
	}
	return data, nil
}
