package detect

import (
	"encoding/csv"
	"path"
	"slices"
	"strings"
)

const (
	// maxTitleRows is how many rows may stand above a table's header.
	maxTitleRows = 10
	// maxSettingRows is how many rows of a table with no secret column are read as names and values.
	maxSettingRows = 500
)

// FindInFile is [Find] for text that starts a file, and also finds the secrets that only the file's name or format gives away.
func FindInFile(file, text string, least Confidence) []Match {
	s := scan{text: text, least: least}
	s.followFormat(file)
	return s.run()
}

func (s *scan) followFormat(file string) {
	if read := formatOf(file); read != nil {
		read(s)
	} else if len(s.text) <= maxValue {
		s.loneValue(file)
	}
}

// formatOf returns the reader of a format that is known by a file's name, or nil.
func formatOf(file string) func(*scan) {
	switch name := strings.ToLower(path.Base(file)); {
	case strings.Contains(name, "pgpass"):
		return (*scan).pgpass
	case strings.HasSuffix(name, ".csv"), strings.HasSuffix(name, ".tsv"):
		return (*scan).table
	}
	return nil
}

// pgpass reads PostgreSQL's lines of HOST:PORT:DATABASE:USER:PASSWORD.
func (s *scan) pgpass() {
	at := 0
	for line := range strings.Lines(s.text) {
		entry := strings.TrimRight(line, " \n")
		if fields := strings.SplitN(entry, ":", 5); len(fields) == 5 && fields[4] != "" && !isReference(fields[4]) {
			confidence := judgeURLPassword(strings.ReplaceAll(fields[4], `\`, ""), fields[0])
			s.add(Match{Kind: "password", Start: at + len(entry) - len(fields[4]), End: at + len(entry), Confidence: confidence, Generic: true})
		}
		at += len(line)
	}
}

// loneValue reads a file that holds one word and is named for it, such as Rails' master.key or secrets/db_password.txt.
func (s *scan) loneValue(file string) {
	start := s.skipSpace(0)
	text := strings.TrimSpace(s.text[start:])
	if text == "" || !all(text, isUnquoted) {
		return
	}
	name := strings.TrimSuffix(path.Base(file), ".txt")
	r, provider := roleOf(name)
	inSecrets := listed(path.Base(path.Dir(file)), "secrets .secrets") && !describes(name) && path.Ext(name) == ""
	if r == anyKey && path.Ext(name) == ".key" || r == noRole && inSecrets {
		r = keyMaterial
	}
	if r >= keyMaterial && r <= password {
		s.add(Match{Kind: kindOf(r, provider), Start: start, End: start + len(text), Confidence: judgeValue(text, r, true), Generic: true})
	}
}

// table reads a spreadsheet's export. A cell is named by its column's heading, or else by the cell to its left.
func (s *scan) table() {
	head := s.ahead(0, maxValue)
	rows := csv.NewReader(strings.NewReader(s.text))
	rows.Comma = slices.MaxFunc([]rune(",;\t"), func(a, b rune) int { return strings.Count(head, string(a)) - strings.Count(head, string(b)) })
	rows.LazyQuotes, rows.FieldsPerRecord = true, -1
	var headings []string
	for number := 0; headings != nil || number < maxSettingRows; number++ {
		at := int(rows.InputOffset())
		cells, err := rows.Read()
		if err != nil {
			return
		}
		row := s.text[:rows.InputOffset()]
		for i, cell := range cells {
			cell = strings.TrimSpace(cell)
			at += max(strings.Index(row[at:], cell), 0)
			if i < len(headings) && namesSecret(headings[i]) {
				s.cell(headings[i], cell, at)
			} else if i > 0 && namesSecret(cells[i-1]) && isGenerated(cell) {
				s.cell(cells[i-1], cell, at)
			}
		}
		if headings == nil && number < maxTitleRows && len(cells) > 1 && slices.ContainsFunc(cells, namesSecret) && !slices.ContainsFunc(cells, isGenerated) {
			headings = cells
		}
	}
}

func namesSecret(cell string) bool {
	if len(cell) > maxName/2 {
		return false
	}
	r, _ := roleOf(cell)
	return r >= keyMaterial && r <= password
}

func (s *scan) cell(name, text string, at int) {
	r, provider := roleOf(name)
	s.add(Match{Kind: kindOf(r, provider), Start: at, End: min(at+len(text), len(s.text)), Confidence: judgeValue(text, r, true), Generic: true})
}
