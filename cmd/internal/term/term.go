// Package term is uah's voice: how results, refusals and errors reach a person or a program.
package term

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Style is how a piece of text looks on a terminal.
type Style string

// The styles are named for their meaning, so that every command uses them alike.
const (
	Good   Style = "32"
	Bad    Style = "31"
	Notice Style = "33"
	Strong Style = "1"
	Faint  Style = "2"
)

// Styled is text that a [Stream] colours when it can.
type Styled struct {
	style Style
	text  string
}

// Of applies the style to text.
func (s Style) Of(text string) Styled { return Styled{s, text} }

// Text is the text without its style.
func (s Styled) Text() string { return s.text }

// Style is the style without its text.
func (s Styled) Style() Style { return s.style }

// Stream is standard output or standard error.
//
// Its Write is raw. Its Printf makes arguments printable, because most of them
// come from files and agents that must not be able to drive the terminal.
type Stream struct {
	io.Writer
	// Terminal is true when a person is watching, so progress is welcome.
	Terminal bool
	colour   bool
}

// Open wraps a standard stream.
func Open(file *os.File) *Stream {
	terminal := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &Stream{Writer: file, Terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// Printf formats as fmt does, with control characters in arguments escaped.
func (s *Stream) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Styled:
			safe[i] = painted{arg, s.colour}
		case error:
			safe[i] = Lines(arg.Error())
		case nil, bool, int, int64, uint64, float64, Lines:
			safe[i] = arg
		default:
			safe[i] = escaped{arg}
		}
	}
	fmt.Fprintf(s.Writer, format, safe...)
}

// JSON writes v as one indented document.
func (s *Stream) JSON(v any) error {
	encoder := json.NewEncoder(s.Writer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return fmt.Errorf("write JSON: %w", err)
	}
	return nil
}

// Lines is a Printf argument that keeps its line breaks and tabs, such as a diff.
type Lines string

func (l Lines) String() string { return escape(string(l), "\n\t") }

type escaped struct{ value any }

func (e escaped) Format(f fmt.State, verb rune) {
	fmt.Fprint(f, Printable(fmt.Sprintf(fmt.FormatString(f, verb), e.value)))
}

// painted pads before it colours, so that widths such as %-8s line up.
type painted struct {
	Styled
	colour bool
}

func (p painted) Format(f fmt.State, verb rune) {
	text := fmt.Sprintf(fmt.FormatString(f, verb), Printable(p.text))
	if p.colour && p.style != "" {
		text = "\x1b[" + string(p.style) + "m" + text + "\x1b[0m"
	}
	fmt.Fprint(f, text)
}

// Printable returns text as one line that a terminal shows and does not obey.
func Printable(text string) string { return escape(text, "") }

func escape(text, keep string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		hidden := unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if hidden && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
