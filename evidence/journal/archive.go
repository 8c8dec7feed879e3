package journal

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeArchive puts a stretch in file, one event a line, and returns the digest of what it reads back.
func (r Reader) writeArchive(ctx context.Context, file string, stretch Pruned) (string, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	defer out.Close()
	written := sha256.New()
	packed := gzip.NewWriter(io.MultiWriter(out, written))
	encoder := json.NewEncoder(packed)
	for e, err := range r.Events(ctx, Filter{After: stretch.First - 1, Limit: int(stretch.Last - stretch.First + 1)}) {
		if err == nil {
			err = encoder.Encode(e)
		}
		if err != nil {
			return "", err
		}
	}
	if err := errors.Join(packed.Close(), out.Sync()); err != nil {
		return "", err
	}
	sum, err := fileDigest(file)
	if err == nil && sum != fmt.Sprintf("%x", written.Sum(nil)) {
		err = errors.New("it does not read back as it was written")
	}
	return sum, err
}

// VerifyArchives checks each archive of pruned events against its recorded digest.
// One that was changed is a [Damage]. Those that were moved elsewhere are named.
func (j *Journal) VerifyArchives(ctx context.Context) (absent []string, err error) {
	all, err := j.Prunes(ctx)
	for _, p := range all {
		switch sum, err := fileDigest(filepath.Join(j.dir, filepath.FromSlash(p.File))); {
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, p.File)
		case err != nil:
			return nil, err
		case sum != p.SHA256:
			return nil, Damage{p.First, "its archive " + p.File + " was changed"}
		}
	}
	return absent, err
}

func fileDigest(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
