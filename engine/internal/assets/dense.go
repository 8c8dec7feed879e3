package assets

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
)

const (
	embedBatch = 64
	// A stored vector is its row in four bytes, its scale in four, and a byte a dimension.
	vectorHeader = 8
)

// rankByMeaning returns each row's cosine with the query, by row.
func (l *Library) rankByMeaning(ctx context.Context, e embedder, query string) ([]float64, error) {
	matrix, err := l.matrix(ctx, e)
	if err != nil {
		return nil, err
	}
	vectors, err := e.embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	want := vectors[0]
	if len(matrix) != l.size*(vectorHeader+len(want)) {
		return nil, errors.New("its embeddings are not of the size that they were")
	}
	var cosines []float64
	for stored := range slices.Chunk(matrix, vectorHeader+len(want)) {
		var sum float32
		for d, x := range stored[vectorHeader:] {
			sum += float32(int8(x)) * want[d]
		}
		row := int(binary.LittleEndian.Uint32(stored))
		cosines = append(cosines, make([]float64, max(0, row+1-len(cosines)))...)
		cosines[row] = float64(sum * math.Float32frombits(binary.LittleEndian.Uint32(stored[4:])))
	}
	return cosines, nil
}

// matrix is every asset's vector in one value, which reads ten times faster than a row each.
func (l *Library) matrix(ctx context.Context, e embedder) ([]byte, error) {
	name := "vectors of " + e.model()
	if matrix, err := l.derived(ctx, name); !errors.Is(err, sql.ErrNoRows) {
		return matrix, err
	}
	missing, err := l.load(ctx, "row NOT IN (SELECT row FROM vectors WHERE model = ?)", e.model())
	if err != nil {
		return nil, err
	}
	fresh, embedErr := embedAll(ctx, e, missing)
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	w := &batch{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
	for i, vector := range fresh {
		w.exec("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", missing[i].row, e.model(), store(missing[i].row, vector))
	}
	if embedErr != nil { // what was paid for is kept
		return nil, errors.Join(embedErr, w.commit())
	}
	matrix := []byte{}
	if err := each(ctx, tx, "SELECT vector FROM vectors WHERE model = ?", []any{e.model()}, func(rows *sql.Rows) error {
		var vector sql.RawBytes
		err := rows.Scan(&vector)
		matrix = append(matrix, vector...)
		return err
	}); err != nil {
		return nil, err
	}
	w.exec("INSERT OR REPLACE INTO derived VALUES (?, ?)", name, matrix)
	return matrix, w.commit()
}

// embedAll returns the vectors of as many assets, from the first, as it could get.
func embedAll(ctx context.Context, e embedder, assets []candidate) (all [][]float32, err error) {
	for chunk := range slices.Chunk(assets, embedBatch) {
		texts := make([]string, len(chunk))
		for i, c := range chunk {
			texts[i] = strings.Join(nameTerms(c.ID), " ") + ": " + strings.Join(slices.Concat([]string{c.Description}, c.Tags, c.Capabilities), " ")
		}
		vectors, err := e.embed(ctx, texts)
		if err != nil {
			return all, err
		}
		all = append(all, vectors...)
	}
	return all, nil
}

func store(row int64, vector []float32) []byte {
	scale := max(slices.Max(vector), -slices.Min(vector), 1e-9) / math.MaxInt8
	stored := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(row)), math.Float32bits(scale))
	for _, x := range vector {
		stored = append(stored, byte(int8(math.Round(float64(x/scale)))))
	}
	return stored
}
