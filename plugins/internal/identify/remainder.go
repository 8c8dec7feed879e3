package identify

import (
	"slices"
	"strings"
)

// A remark is a paragraph, or part of one, that no licence accounts for.
type remark []word

func (r remark) String() string {
	var text strings.Builder
	for _, w := range r {
		text.WriteString(" " + w.text)
	}
	return strings.ReplaceAll(text.String(), " do not edit", "") + " " // a generator's warning is no term
}

// has reports whether the remark holds one of a list of phrases, separated by commas.
func (r remark) has(phrases string) bool {
	text := r.String()
	for phrase := range strings.SplitSeq(phrases, ",") {
		if phrase = strings.TrimSpace(phrase); strings.Contains(text, phrase) && strings.Contains(text, " "+phrase+" ") {
			return true
		}
	}
	return false
}

// remainder returns what is neither in a passage nor one of its licence's trimmings.
func (t *text) remainder(passages []passage) (remarks []remark) {
	explained := make([]bool, len(t.words))
	trimmed := map[*Reference]bool{}
	for _, p := range passages {
		for i := p.start; i < p.end; i++ {
			explained[i] = true
		}
		for j := 0; j+gram <= len(p.Trimmings) && !trimmed[p.Reference]; j++ {
			for at, ok := t.next(p.Trimmings[j:], 0); ok; at, ok = t.next(p.Trimmings[j:], at+1) {
				copy(explained[at:], []bool{true, true, true, true})
			}
		}
		trimmed[p.Reference] = true
	}
	notice := 0 // the line of the last copyright notice
	for i, w := range t.words {
		if w.text == "copyright" && (i == 0 || t.words[i-1].line < w.line) {
			notice = w.line
		}
		switch {
		case explained[i]:
		case w.line == notice && (w.name || isFiller(w.text)): // a holder may be called anything
			explained[i] = true
		case i > 0 && !explained[i-1] && w.line <= t.words[i-1].line+1:
			remarks[len(remarks)-1] = append(remarks[len(remarks)-1], w)
		default:
			remarks = append(remarks, remark{w})
		}
	}
	return remarks
}

const (
	// restricting phrases impose or withhold something.
	restricting = `must, shall, not, cannot, never, no one, nobody, no right, only, solely, unless, prohibited, prohibits, forbidden, barred, banned,
		disallowed, excluded, restricted, restriction, commercial, commercially, for profit, non profit, personal use, military, weapons, evil,
		nuclear, proprietary, confidential, enterprise, provided that, on condition, following condition, additional condition, additional conditions,
		additional terms, additional clause, commons clause, notwithstanding, required, requires, obliged, obligated, have to, need, needs, agree,
		agrees, licensee, you are, you will, you acknowledge, pay, payment, fee, fees, royalty, royalties, purchase, revenue, subscription, expires,
		terminate, terminates, revoked, written permission, written consent, permission is, hereby`
	// crediting phrases mark a paragraph as being about who wrote what, and under which licence.
	crediting = `copyright, copyrights, under, licensed, licenses, license applies, license file, license text, the license, following, portions, derived,
		based on, adapted, ported, contains, includes, bundles, uses, see, written by, developed by, maintained by, contributions, contributors,
		third party, originally, trademark, trademarks, public domain, free software, open source, covered by, governed by,
		created by, derivative work of, copied, located in, repository, repositories, generated, automatically`
	// maxAside is how many lower-case words a remark may have without saying what it is about.
	maxAside = 6
)

// furtherTerms finds the first remark that reads as terms rather than as a title or credits.
func furtherTerms(remarks []remark) (line int, found bool) {
	for _, r := range remarks {
		prose := 0
		for _, w := range r {
			if !w.name {
				prose++
			}
		}
		if r.has(restricting) || prose > maxAside && !r.has(crediting) {
			return r[0].line, true
		}
	}
	return 0, false
}

func offersChoice(remarks []remark) bool {
	return slices.ContainsFunc(remarks, func(r remark) bool {
		return r.has("your option, your choice, dual licensed, dual license, under either, either of, either license, either the, may choose, alternatively")
	})
}

// exceptions are the riders that widen a licence, known by their titles and lengths.
var exceptions = [...]struct {
	licence, title, id string
	words              int
}{
	{"Apache-2.0", "llvm exceptions to the", "LLVM-exception", 150},
	{"GPL-2.0-only", "classpath exception", "Classpath-exception-2.0", 230},
}

// takeException joins a known rider to its licence's id, and returns the other remarks.
func takeException(remarks []remark, ids []string) []remark {
	for _, e := range &exceptions {
		licence := slices.Index(ids, e.licence)
		start := slices.IndexFunc(remarks, func(r remark) bool { return r.has(e.title) })
		if licence < 0 || start < 0 {
			continue
		}
		end := start
		for size := 0; end < len(remarks) && size+len(remarks[end]) <= e.words; end++ {
			size += len(remarks[end])
		}
		ids[licence] += " WITH " + e.id
		remarks = slices.Delete(remarks, start, end)
	}
	return remarks
}
