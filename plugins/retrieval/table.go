package retrieval

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxTitleRows is how many rows may stand above a table's header.
const maxTitleRows = 10

// table reads rows of a query, a document and a number, as TREC's tools and spreadsheets write them.
type table struct {
	// separator is a tab for TREC's files too: a row that tabs do not fill is split at any white space.
	separator byte
	width     int
	// These are positions of columns.
	query, document, value int
	// named is true when a header gave the positions.
	named bool
	// start is the number of the first line that holds data.
	start int
	// header is passed over wherever it is repeated, as in files that were joined.
	header string
	buffer []string
}

// A form is a kind of table.
type form struct {
	// values are the starts of the names that the number's column may have.
	values []string
	// positions gives, for each width that needs no header, the columns of the document and the number.
	positions map[int][2]int
	// usual is the width to assume when the first row fits none.
	usual int
}

var (
	qrelsForm = form{[]string{"score", "rel", "label", "grade"}, map[int][2]int{3: {1, 2}, 4: {2, 3}}, 4}
	runForm   = form{[]string{"score", "sim"}, map[int][2]int{6: {2, 4}}, 6}
)

var errEnoughRows = errors.New("enough rows")

// newTable takes the layout from a header if there is one, and otherwise from the first row.
func newTable(text string, f form) *table {
	var rows []string
	var numbers []int
	_ = eachLine("", text, func(number int, line string) error { // It only ends the visit.
		if rows, numbers = append(rows, line), append(numbers, number); len(rows) > maxTitleRows {
			return errEnoughRows
		}
		return nil
	})
	for i, row := range rows {
		if t := f.fromHeader(row); t != nil {
			// What stands above it is a title, unless it reads as data.
			if !slices.ContainsFunc(rows[:i], t.fits) {
				t.start = numbers[i]
			}
			return t
		}
	}
	rows = slices.DeleteFunc(rows, isFiller)
	if len(rows) == 0 {
		return f.withWidth('\t', f.usual)
	}
	// TREC's own files may mix tabs with spaces. Their second column tells them.
	words := strings.Fields(rows[0])
	if len(words) == f.usual && (words[1] == "0" || words[1] == "Q0") {
		return f.withWidth('\t', f.usual)
	}
	for _, separator := range []byte{'\t', ';', ','} {
		for _, width := range []int{6, 4, 3} {
			if t := f.withWidth(separator, width); t != nil && t.fits(rows[0]) && t.separates(rows[0]) {
				return t
			}
		}
	}
	if t := f.withWidth('\t', len(words)); t != nil {
		return t
	}
	return f.withWidth('\t', f.usual)
}

func (f form) withWidth(separator byte, width int) *table {
	columns, ok := f.positions[width]
	if !ok {
		return nil
	}
	return &table{separator: separator, width: width, document: columns[0], value: columns[1]}
}

func (f form) fromHeader(row string) *table {
	for _, separator := range []byte{'\t', ',', ';', ' '} {
		names := splitCells(strings.ToLower(row), separator, nil)
		if separator == ' ' {
			names, separator = strings.Fields(strings.ToLower(row)), '\t'
		}
		t := &table{separator: separator, width: len(names), named: true, header: row}
		t.query, t.document, t.value = column(names, "query", "qid", "topic"), column(names, "corpus", "doc", "pid"), column(names, f.values...)
		if min(t.query, t.document, t.value) >= 0 {
			return t
		}
		// TREC's six columns may have any other names.
		if len(names) == 6 && names[4] == "score" && f.usual == 6 {
			t.query, t.document, t.value = 0, 2, 4
			return t
		}
	}
	return nil
}

// column finds a name by its start. Of "query text" and "query id", it takes the id.
func column(names []string, prefixes ...string) int {
	found := -1
	for i, name := range names {
		if strings.ContainsAny(name, "0123456789") || !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
			continue
		}
		if found < 0 || strings.HasSuffix(name, "id") && !strings.HasSuffix(names[found], "id") {
			found = i
		}
	}
	return found
}

func (t *table) separates(row string) bool { return len(splitCells(row, t.separator, nil)) == t.width }

func (t *table) fits(row string) bool {
	fields := t.cells(row)
	if len(fields) != t.width {
		return false
	}
	_, err := t.number(fields)
	return err == nil
}

// number reads a row's number. Spreadsheets separate cells with semicolons where the comma is the decimal mark.
func (t *table) number(cells []string) (float64, error) {
	if t.separator == ';' {
		return parseNumber(strings.Replace(cells[t.value], ",", ".", 1))
	}
	return parseNumber(cells[t.value])
}

// cells returns a row's cells, which last until the next call.
func (t *table) cells(row string) []string {
	if t.separator != '\t' || strings.IndexByte(row, '\t') >= 0 {
		t.buffer = splitCells(row, t.separator, t.buffer[:0])
		// Under a header, the last cells may be empty notes.
		for t.named && len(t.buffer) < t.width && len(t.buffer) > max(t.query, t.document, t.value) {
			t.buffer = append(t.buffer, "")
		}
		if t.separator != '\t' || len(t.buffer) == t.width && !slices.Contains(t.buffer[:t.value], "") {
			return t.buffer
		}
	}
	t.buffer = slices.AppendSeq(t.buffer[:0], strings.FieldsSeq(row))
	return t.buffer
}

// eachRow visits the rows of data.
func (t *table) eachRow(name, text string, visit func(number int, cells []string) error) error {
	return eachLine(name, text, func(number int, line string) error {
		if number < t.start || line == t.header || isFiller(line) {
			return nil
		}
		return visit(number, t.cells(line))
	})
}

// isFiller accepts a row of empty cells, and Excel's note of its separator.
func isFiller(row string) bool {
	return strings.TrimLeft(row, ",;\" \t") == "" || len(row) == len("sep=;") && strings.HasPrefix(row, "sep=")
}

// splitCells appends a row's cells, any of which may be quoted. Empty cells at its end are left out.
func splitCells(row string, separator byte, cells []string) []string {
	start, quoted := 0, false
	for i := 0; i <= len(row); i++ {
		if i < len(row) && row[i] == '"' && (quoted || strings.HasPrefix(strings.TrimLeft(row[start:], " ="), `"`)) {
			quoted = !quoted
		}
		if i < len(row) && (quoted || row[i] != separator) {
			continue
		}
		cell := strings.TrimSpace(row[start:i])
		// ="007" is how a spreadsheet is made to keep leading zeros.
		if inner, ok := strings.CutPrefix(strings.TrimPrefix(cell, "="), `"`); ok && strings.HasSuffix(inner, `"`) {
			cell = strings.TrimSpace(strings.ReplaceAll(inner[:len(inner)-1], `""`, `"`))
		}
		cells, start = append(cells, cell), i+1
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// parseNumber also reads a decimal comma, unless the comma could as well part thousands.
func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err == nil {
		return number, nil
	}
	whole, fraction, hasComma := strings.Cut(strings.Replace(text, "−", "-", 1), ",")
	if digits := strings.TrimPrefix(whole, "-"); len(fraction) == 3 && len(digits) <= 3 && digits != "0" && strings.Trim(digits+fraction, "0123456789") == "" {
		return 0, fmt.Errorf("%.40q could have a decimal comma or a thousands separator: write it with a point", text)
	}
	if hasComma {
		whole += "." + fraction
	}
	if number, err = strconv.ParseFloat(whole, 64); err != nil {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return number, nil
}
