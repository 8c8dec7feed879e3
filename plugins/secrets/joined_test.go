package secrets

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/internal/sourcelist"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// runJoined is run with the sources in a list. The content lacks its last few bytes, if some are lost.
func runJoined(lost int, inputs ...given) (sdk.Report, error) {
	var list, content []byte
	for _, in := range inputs {
		list = sourcelist.Append(list, sourcelist.Entry{Role: in.role, Path: in.path, Commit: in.commit, Size: int64(len(in.text))})
		content = append(content, in.text...)
	}
	return Check(sdk.Request{Files: []sdk.File{
		{Role: sourcelist.ListRole, At: "list"}, {Role: sourcelist.ContentRole, At: "content", Size: int64(len(content))},
	}}, fstest.MapFS{"list": {Data: list}, "content": {Data: content[:len(content)-lost]}})
}

func TestATokenIsFoundOnItsLineInEveryFormOfFile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 12 {
		var inputs []given
		var want []string
		for i := range 8 {
			// The token lies across an edge: of what is read ahead, of a block, or of what a window keeps.
			edge := []int{0, 100, readAhead / 2, readAhead, blockSize / 2, blockSize - margin, blockSize}[r.IntN(7)]
			line := []string{"padding\n", "one line ", "padding\r\n"}[r.IntN(3)]
			before := strings.Repeat(line, max(edge-r.IntN(48), 0)/len(line))
			text, name := before+token(uint64(8*round+i))+" "+strings.Repeat(line, r.IntN(3000)), fmt.Sprint("f", i)
			place := fmt.Sprintf("%s:%d a secret is written here", name, 1+strings.Count(before, "\n"))
			switch r.IntN(4) {
			case 0:
				text = "\xff\xfe" + wide(text)
			case 1:
				text = "\x00\x00" + text
			case 2:
				// The noise keeps the archive within what its size lets it unpack to.
				text = gzipped(tarred("noise", random(1, 9000), "member", text))
				place = fmt.Sprintf("%s:0 a secret is written in its member member, on line %d", name, 1+strings.Count(before, "\n"))
			}
			inputs, want = append(inputs, source(name, text), source(name+"-empty", "")), append(want, place)
		}
		apart, apartErr := run(inputs...)
		joined, err := runJoined(0, inputs...)
		var got []string
		for _, f := range joined.Findings {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Message))
		}
		if err != nil || apartErr != nil || !slices.Equal(got, want) || !reflect.DeepEqual(joined, apart) {
			t.Fatalf("round %d: got %q, %v, %v; want %q, and the report %v", round, got, err, apartErr, want, apart)
		}
	}
}

func TestContentThatIsCutShortIsNeverClean(t *testing.T) {
	for _, size := range []int{10, 2 * readAhead} {
		report, err := runJoined(1, source("a", "whole"), source("b", strings.Repeat("x", size)))
		if err != nil || len(report.Findings) != 1 || report.Findings[0].Rule != ruleUnreadable || report.Findings[0].Path != "b" {
			t.Errorf("got %v, %v", report.Findings, err)
		}
	}
}

func TestALongFilesHistoryNamesTheCommitAndLineOfEachSecret(t *testing.T) {
	lines := make([]string, 3000)
	for i := range lines {
		lines[i] = fmt.Sprint("line ", i)
	}
	var inputs []given
	for i, at := range []int{10, 2900, 1500, 20} {
		lines[at] = "changed"
		if i%2 == 0 {
			lines[at] = token(uint64(i))
		}
		inputs = append(inputs, given{"source", "a", fmt.Sprint("@c", i), strings.Join(lines, "\n")})
	}
	expect(t, "github-token a:11@c0, github-token a:1501@c2", inputs...)
}

func TestNarrowingByWordsIsNarrowingByBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		var text strings.Builder
		for range r.IntN(8) {
			text.WriteString([]string{strings.Repeat("\x00", r.IntN(20)), random(1, r.IntN(20)), wide(random(2, r.IntN(9)))}[r.IntN(3)])
		}
		data := []byte(text.String())
		n, inWide := 0, false
		for i, b := range data {
			continues := i+2 < len(data) && data[i+1] != 0 && data[i+2] == 0
			drop := b == 0 && continues && (inWide || i < 2 || data[i-2] == 0)
			if b == 0 {
				inWide = continues
			}
			if !drop {
				data[n] = b
				n++
			}
		}
		if got := narrow([]byte(text.String())); string(got) != string(data[:n]) {
			t.Fatalf("%q became %q, want %q", text.String(), got, data[:n])
		}
	}
}
