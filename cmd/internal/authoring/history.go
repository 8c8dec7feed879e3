package authoring

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/encoded"
)

// maxValue bounds an event, or a whole journal that was printed as one value.
const maxValue = 256 << 20

// History yields the events in an evidence bundle, in an archive of pruned events, or in what
// "uah log --format json" printed. It checks no signature: a back-test proves nothing to anyone else.
func History(file string) iter.Seq2[journal.Event, error] {
	return func(yield func(journal.Event, error) bool) {
		if err := readHistory(file, yield); err != nil {
			yield(journal.Event{}, err)
		}
	}
}

func readHistory(file string, yield func(journal.Event, error) bool) error {
	opened, err := os.Open(file)
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	defer opened.Close()
	text, err := journalIn(bufio.NewReader(opened))
	if err != nil {
		return err
	}
	room := &io.LimitedReader{R: encoded.NewReader(text)}
	decoder := json.NewDecoder(room)
	for {
		room.N = maxValue
		var value struct {
			journal.Event
			Events []journal.Event
		}
		if err := decoder.Decode(&value); err != nil && room.N == 0 {
			return fmt.Errorf("one JSON value in it is larger than the limit of %d MiB", maxValue>>20)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || value.Events == nil && value.Kind == "" {
			return errors.Join(errors.New("it is neither an evidence bundle nor an exported journal"), err)
		}
		if value.Events == nil {
			value.Events = []journal.Event{value.Event}
		}
		for _, e := range value.Events {
			if !yield(e, nil) {
				return nil
			}
		}
	}
}

func journalIn(r *bufio.Reader) (io.Reader, error) {
	if magic, _ := r.Peek(2); !bytes.Equal(magic, []byte("\x1f\x8b")) {
		return r, nil
	}
	gunzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	unpacked := bufio.NewReader(gunzipped)
	if start, _ := unpacked.Peek(1); bytes.Equal(start, []byte("{")) {
		return unpacked, nil
	}
	for members := tar.NewReader(unpacked); err == nil; {
		var header *tar.Header
		if header, err = members.Next(); err == nil && path.Clean(header.Name) == "journal.jsonl" {
			return members, nil
		}
	}
	return nil, errors.New("it is an archive with no journal.jsonl that can be read")
}
