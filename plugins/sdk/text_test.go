package sdk

import (
	"encoding/binary"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"
)

func wide(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestTextReadsEverySavedFormAlike(t *testing.T) {
	const clean = "first line é\nsecond line 🙂\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, saved := range map[string][]byte{
		"clean":            []byte(clean),
		"bom":              []byte("\ufeff" + clean),
		"crlf":             []byte(crlf),
		"cr":               []byte(strings.ReplaceAll(clean, "\n", "\r")),
		"utf-16le":         wide(binary.LittleEndian, "\ufeff"+crlf),
		"utf-16be":         wide(binary.BigEndian, "\ufeff"+clean),
		"utf-16le, no bom": wide(binary.LittleEndian, crlf),
		"utf-16be, no bom": wide(binary.BigEndian, clean),
	} {
		if got := string(Text(saved)); got != clean {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTextReadsUnmarkedUTF16ThatOpensInAnotherScript(t *testing.T) {
	goal := "// " + strings.Repeat("一つの目標", 20) + "\nid: \"a\"\n"
	for _, saved := range [][]byte{wide(binary.LittleEndian, goal), wide(binary.BigEndian, goal), append(wide(binary.LittleEndian, goal), '\n')} {
		if got := string(Text(saved)); got != goal {
			t.Errorf("got %q", got)
		}
	}
}

func TestTextLeavesBinaryAlone(t *testing.T) {
	const elf = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	if got := string(Text([]byte(elf))); got != elf {
		t.Errorf("got %q", got)
	}
}

func TestANewerProtocolIsRefusedByName(t *testing.T) {
	pass := func(Request, fs.FS) (Report, error) { return Report{}, nil }
	_, err := answer(strings.NewReader(`{"version": 2}`), fstest.MapFS{}, pass)
	if err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}
