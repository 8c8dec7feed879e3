package detect

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// prose returns lines that have no secret, and that differ from one another.
func prose(r *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "  line %d has the key to %d\n", r.IntN(1e6), r.IntN(1e6))
	}
	return text.String()
}

// longForms returns texts in which a secret lies as far from its clue as each finder allows.
func longForms(r *rand.Rand) []string {
	secret, blanks := draw(r, b62+`{30}7q`), strings.Repeat(" ", maxName-2)
	var lines strings.Builder
	for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(prose(r, 3*reach)+"ghp_"+secret+"Zr4k\n"))), 64) {
		lines.WriteString(string(line) + "\n")
	}
	folded := lines.String()
	return []string{
		"ghp_" + secret + "Zr4k\n",
		"api_key" + blanks + "=" + blanks + "{\n" + strings.Repeat("  a = 1\n", 45) + "  default =" + blanks + `"` + secret + "\"\n}\n",
		"curl \\\n" + strings.Repeat("  -v \\\n", 130) + " -u me:" + secret + "\n",
		"<password" + strings.Repeat(" a='1'\n", 30) + ">\n" + blanks + "<value>\n" + blanks + secret + "\n" + blanks + "</value>\n",
		"Cookie: a=b; " + strings.Repeat("c=d; ", reach) + "x\" api_key=" + secret + "\n",
		strings.Repeat("word ", reach) + "api_key=" + secret + strings.Repeat(" word", reach) + "\n",
		"kind: Secret\nmetadata:\n" + prose(r, 3*reach) + "data:\n  one: " + secret + "\n",
		"{\"kty\": \"oct\",\n" + prose(r, 3*reach) + `"k": "` + secret + "\"}\n",
		"-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(draw(r, b64+`{50}\n`), 150) + "-----END PRIVATE KEY-----\n",
		folded,
	}
}

// edit inserts, removes or moves a few bytes or many, most often near either end of the form that lies between start and end.
func edit(r *rand.Rand, text string, start, end int) string {
	at := []int{start + r.IntN(12), end - r.IntN(50), start + r.IntN(end-start), r.IntN(len(text))}[r.IntN(4)]
	at = min(max(at, 0), len(text))
	cut := min(at+[]int{0, 1, 8, 3 * maxShift}[r.IntN(4)], len(text))
	switch r.IntN(4) {
	case 0:
		return text[:at] + text[cut:] + text[at:cut]
	case 1:
		return text[:at] + prose(r, r.IntN(3*maxShift)) + text[cut:]
	}
	return text[:at] + []string{"", "Q", " ", "\n", `"`}[r.IntN(5)] + text[cut:]
}

func values(text string, matches []Match) (found []string) {
	for _, m := range matches {
		found = append(found, fmt.Sprint(m.Kind, m.Confidence, text[m.Start:m.End]))
	}
	return found
}

func TestAVersionHidesNoSecretThatTheEarlierOnesLacked(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	spared := 0
	for range 25 {
		for n, form := range longForms(r) {
			before := prose(r, r.IntN(5*reach))
			whole := before + form + prose(r, r.IntN(5*reach))
			var versions Versions
			var reported []string
			for turn := range 8 {
				// The whole form comes after a damaged one, so that an edit is what completes it.
				text := whole
				if turn != 1 {
					text = edit(r, whole, len(before), len(before)+len(form))
				}
				got, want := values(text, versions.FindNew("a", text, Likely)), values(text, FindInFile("a", text, Likely))
				reported = append(reported, got...)
				if slices.ContainsFunc(want, func(value string) bool { return !slices.Contains(reported, value) }) {
					t.Fatalf("form %d, version %d: reported %.80q; want %.80q", n, turn, reported, want)
				}
				spared += len(want) - len(got)
			}
		}
	}
	if spared == 0 {
		t.Error("every version was searched whole")
	}
}

func TestEachLongFormIsASecret(t *testing.T) {
	for n, form := range longForms(rand.New(rand.NewPCG(5, 5))) {
		if len(Find(form, Likely)) == 0 {
			t.Errorf("form %d has no match", n)
		}
	}
}
