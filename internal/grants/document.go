package grants

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

const sendAsFile = "\nnext: have it sent again, as an attached file"

// encode writes indented JSON in printable ASCII, which no terminal obeys and no change of encoding alters.
func encode(v any) []byte {
	var plain, out bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // only text, numbers and times
	for _, r := range plain.String() {
		if r < unicode.MaxASCII {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}

// documentLines returns the lines from a file's first brace to its last. That leaves out a greeting and a code
// fence, and the marks of a quoted mail go too.
func documentLines(data []byte, want string) ([]string, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(encoded.Decode(data)))
	first, last := strings.Index(text, "{"), strings.LastIndex(text, "}")
	switch {
	case strings.Contains(text, "\x00"):
		return nil, errors.New("it holds NUL bytes, as UTF-16 with no byte order mark does\nnext: save it as UTF-8")
	case first < 0:
		return nil, fmt.Errorf("it holds no %s of uah's", want)
	case last < first:
		return nil, errors.New("it is cut short" + sendAsFile)
	}
	lines := strings.Split(text[first:last+1], "\n")
	if quote := text[strings.LastIndex(text[:first], "\n")+1 : first]; strings.Trim(quote, "> ") == "" {
		for i := range lines {
			lines[i] = strings.TrimPrefix(lines[i], quote)
		}
	}
	for i, line := range lines {
		// What is written is ASCII, so a no-break space in the margin was put there by a mail or chat program.
		lines[i] = strings.ReplaceAll(line, "\u00a0", " ")
	}
	return lines, nil
}

func trimmed(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimSpace(line)
	}
	return out
}

// decode reads one JSON object that every reader would understand alike.
func decode(text, want string, into any) error {
	var found header
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&found); errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short" + sendAsFile)
	} else if err != nil {
		return fmt.Errorf("it is not a %s as uah writes one (%w)"+sendAsFile, want, err)
	}
	switch {
	case found.File == requestFile && want == grantFile:
		return errors.New("it is a request, and not yet a grant\nnext: uah approve --sign FILE --key KEY")
	case found.File == grantFile && want == requestFile:
		return errors.New("it is a grant, and not a request\nnext: in the worktree that asked: uah approve --import FILE")
	case found.File != want:
		return fmt.Errorf("it holds no %s of uah's", want)
	case found.Version != formatVersion:
		return fmt.Errorf("it has format version %d, and this uah knows version %d", found.Version, formatVersion)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("it is not a %s as uah writes one (%w)"+sendAsFile, want, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more follows its %s: give each a file of its own", want)
	}
	return checkNames(gjson.Parse(text))
}

// checkNames refuses what Go's decoder forgives: a field that is given twice, or in other letters.
// A person or a program that reads the file might take the one that Go drops.
func checkNames(value gjson.Result) (err error) {
	if value.Type != gjson.JSON {
		return nil
	}
	seen := map[string]bool{}
	value.ForEach(func(name, inner gjson.Result) bool {
		switch {
		case value.IsObject() && strings.Trim(name.Str, "abcdefghijklmnopqrstuvwxyz0123456789_") != "":
			err = fmt.Errorf("its field %q is not spelt as uah spells it, so it was edited", name.Str)
		case value.IsObject() && seen[name.Str]:
			err = fmt.Errorf("it gives the field %q twice, so it was edited", name.Str)
		default:
			seen[name.Str], err = true, checkNames(inner)
		}
		return err == nil
	})
	return err
}
