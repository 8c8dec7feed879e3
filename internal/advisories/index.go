package advisories

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sort"
)

// An index file holds, in this order: each advisory as JSON; a table with a row for each, sorted by the
// checksum of its key; the Source as JSON; and a trailer. So a look-up reads only its own advisories.
const (
	// IndexVersion changes with the layout, and with what is kept of a record.
	IndexVersion = 1
	// rowSize is that of the key's checksum, the advisory's checksum, its length and its offset.
	rowSize = 4 + 4 + 4 + 8
	// trailerSize is that of the table's offset, the Source's offset, and the checksum of both parts.
	trailerSize = 8 + 8 + 4
)

var (
	order      = binary.LittleEndian
	errDamaged = errors.New("the index of advisories is damaged: delete uah's cache folder, and it is made again")
)

type row struct {
	key, checksum, length uint32
	offset                uint64
}

// Writer makes an index, and keeps only its table in memory.
type Writer struct {
	out     *bufio.Writer
	rows    []row
	written uint64
}

// NewWriter starts an index.
func NewWriter(out io.Writer) *Writer { return &Writer{out: bufio.NewWriter(out)} }

// Add writes one advisory.
func (w *Writer) Add(advisory Advisory) error {
	data, err := json.Marshal(advisory)
	if err != nil {
		return err
	}
	w.rows = append(w.rows, row{crc32.ChecksumIEEE([]byte(advisory.Key)), crc32.ChecksumIEEE(data), uint32(len(data)), w.written})
	w.written += uint64(len(data))
	_, err = w.out.Write(data)
	return err
}

// Finish ends the index.
func (w *Writer) Finish(source Source) error {
	described, err := json.Marshal(source)
	if err != nil {
		return err
	}
	slices.SortFunc(w.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.offset, b.offset)) })
	end := make([]byte, 0, len(w.rows)*rowSize+len(described)+trailerSize)
	for _, r := range w.rows {
		end = order.AppendUint64(order.AppendUint32(order.AppendUint32(order.AppendUint32(end, r.key), r.checksum), r.length), r.offset)
	}
	end = append(end, described...)
	checksum := crc32.ChecksumIEEE(end)
	end = order.AppendUint32(order.AppendUint64(order.AppendUint64(end, w.written), w.written+uint64(len(w.rows)*rowSize)), checksum)
	_, err = w.out.Write(end)
	return errors.Join(err, w.out.Flush())
}

// Index finds the advisories of a package.
type Index struct {
	Source Source
	file   io.ReaderAt
	table  []byte
	// tableAt is where the advisories end.
	tableAt uint64
}

// OpenIndex reads the table of an index file.
func OpenIndex(file io.ReaderAt, size int64) (*Index, error) {
	trailer := make([]byte, trailerSize)
	if size < trailerSize {
		return nil, errDamaged
	}
	if _, err := file.ReadAt(trailer, size-trailerSize); err != nil {
		return nil, fmt.Errorf("read the index of advisories: %w", err)
	}
	tableAt, sourceAt, trailerAt := order.Uint64(trailer), order.Uint64(trailer[8:]), uint64(size-trailerSize)
	if tableAt > sourceAt || sourceAt >= trailerAt {
		return nil, errDamaged
	}
	end := make([]byte, trailerAt-tableAt)
	if _, err := file.ReadAt(end, int64(tableAt)); err != nil {
		return nil, fmt.Errorf("read the index of advisories: %w", err)
	}
	index := &Index{file: file, table: end[:sourceAt-tableAt], tableAt: tableAt}
	if crc32.ChecksumIEEE(end) != order.Uint32(trailer[16:]) || json.Unmarshal(end[len(index.table):], &index.Source) != nil {
		return nil, errDamaged
	}
	return index, nil
}

func (x *Index) row(i int) row {
	data := x.table[i*rowSize:]
	return row{order.Uint32(data), order.Uint32(data[4:]), order.Uint32(data[8:]), order.Uint64(data[12:])}
}

// Find returns the advisories with a [Key], withdrawn ones included.
func (x *Index) Find(key string) ([]Advisory, error) {
	var found []Advisory
	wanted, rows := crc32.ChecksumIEEE([]byte(key)), len(x.table)/rowSize
	for i := sort.Search(rows, func(i int) bool { return x.row(i).key >= wanted }); i < rows && x.row(i).key == wanted; i++ {
		r := x.row(i)
		if r.offset > x.tableAt || uint64(r.length) > x.tableAt-r.offset {
			return nil, errDamaged
		}
		data := make([]byte, r.length)
		if _, err := x.file.ReadAt(data, int64(r.offset)); err != nil {
			return nil, fmt.Errorf("read the index of advisories: %w", err)
		}
		var advisory Advisory
		if crc32.ChecksumIEEE(data) != r.checksum || json.Unmarshal(data, &advisory) != nil {
			return nil, errDamaged
		}
		if advisory.Key == key {
			found = append(found, advisory)
		}
	}
	return found, nil
}
