package coverage

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// readGo reads lines of the form "file:1.2,3.4 statements count".
func (r *report) readGo(text string) error {
	var file *record
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "mode:") {
			continue
		}
		colon := strings.LastIndexByte(line, ':')
		fields := strings.FieldsFunc(line[colon+1:], func(r rune) bool { return r == '.' || r == ',' || r == ' ' })
		var n [6]int
		valid := colon > 0 && len(fields) == len(n)
		for i := 0; valid && i < len(n); i++ {
			value, err := strconv.ParseUint(fields[i], 10, 32)
			n[i], valid = int(value), err == nil
		}
		if !valid {
			return fmt.Errorf(`%d: the line is damaged or cut short: expected "FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT"`, number)
		}
		if file == nil || file.name != line[:colon] {
			file = r.add(line[:colon])
		}
		file.mark(block{[4]int32{int32(n[0]), int32(n[1]), int32(n[2]), int32(n[3])}, int32(min(n[4], math.MaxInt32))}, n[5] > 0)
	}
	return nil
}

// readLCOV counts DA lines, and trusts LF and LH only in a record that has none.
func (r *report) readLCOV(text string) error {
	var file *record
	var number, found, hit int
	var listed bool
	for line := range strings.Lines(text) {
		number++
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "SF":
			file, found, hit, listed = r.add(value), 0, 0, false
		case "DA":
			place, rest, _ := strings.Cut(value, ",")
			count, _, _ := strings.Cut(rest, ",")
			n, badPlace := strconv.ParseInt(place, 10, 32)
			hits, badCount := strconv.ParseFloat(count, 64)
			if file == nil || badPlace != nil || badCount != nil {
				return fmt.Errorf(`%d: the line is damaged or cut short: expected "DA:LINE,COUNT" after an SF line`, number)
			}
			file.markLine(int(n), hits > 0)
			listed = true
		case "LF":
			found, _ = strconv.Atoi(value)
		case "LH":
			hit, _ = strconv.Atoi(value)
		case "end_of_record":
			if file != nil && !listed {
				file.sum = newSum(hit, found)
			}
			file = nil
		}
	}
	if file != nil {
		return fmt.Errorf("%d: the report is cut short: its last record has no end_of_record", number)
	}
	return nil
}
