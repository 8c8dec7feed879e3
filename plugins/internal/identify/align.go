package identify

const (
	// gram is how many words in a row show that two texts are in step.
	gram = 4
	// maxGap is the most words that either text may skip to get back in step.
	maxGap = 120
	// maxTries bounds the work on a text that repeats the opening of one licence.
	maxTries = 200
)

// A passage is the part of a text that follows a reference.
type passage struct {
	*Reference
	start, end int
	// same and changed count the words that agree and those that do not.
	same, changed int
	// altered is the first word of a change to the terms, or -1.
	altered int
}

func (p passage) score() int { return p.same - p.changed }

// mayHold samples a reference, to spare most of them a full comparison.
func (t *text) mayHold(r *Reference) bool {
	const samples = 12
	if len(r.Terms) > 2*len(t.codes) {
		return false
	}
	misses := 0
	for i := 0; i < samples && misses <= samples/2; i++ {
		if _, ok := t.next(r.Terms[i*(len(r.Terms)-gram)/samples:], 0); !ok {
			misses++
		}
	}
	return misses <= samples/2
}

// passages returns each part of the text that has the reference's terms or, if loose, most of them.
func (t *text) passages(r *Reference, loose bool) (found []passage) {
	const opening = 24 // a copy is in step somewhere in the first words
	for from, tries := 0, 0; tries < maxTries; tries++ {
		start, skipped := len(t.codes), 0
		for j := range min(opening, len(r.Terms)-gram) {
			if at, ok := t.next(r.Terms[j:], from); ok && at < start {
				start, skipped = at, j
			}
		}
		if start == len(t.codes) {
			break
		}
		p := t.follow(r, start, skipped, loose)
		if p.same*2 > len(r.Terms) && (p.altered < 0 || loose && !r.Notice) {
			found = append(found, p)
		}
		if from = start + gram; p.altered < 0 {
			from = p.end
		}
	}
	return found
}

// follow walks text and reference together from words i and j, and weighs each difference.
func (t *text) follow(r *Reference, i, j int, loose bool) passage {
	p := passage{Reference: r, start: max(i-j, 0), altered: -1}
	differ := func(at, added int, removed string) {
		changed, alters := t.weigh(at, at+added, removed)
		if p.changed += changed; p.altered < 0 && (alters || p.changed > 40+len(r.Terms)/25) {
			p.altered = min(at, len(t.words)-1)
		}
	}
	differ(p.start, i-p.start, r.Terms[:j])
	for j < len(r.Terms) && (p.altered < 0 || loose && p.changed < len(r.Terms)) {
		if i < len(t.codes) && t.codes[i] == r.Terms[j] {
			i, j, p.same = i+1, j+1, p.same+1
			continue
		}
		added, removed := t.resume(r.Terms[j:], i)
		differ(i, added, r.Terms[j:j+removed])
		i, j = i+added, j+removed
	}
	p.end = i
	return p
}

// resume finds the fewest words to skip, of the text and of the rest of the
// reference, for them to be in step again. Failing that, it gives the rest up.
func (t *text) resume(rest string, i int) (added, removed int) {
	added, removed = maxGap, maxGap
	for j := 0; j+gram <= len(rest) && j < min(added+removed, maxGap); j++ {
		if at, ok := t.next(rest[j:], i); ok && at-i < maxGap && at-i+j < added+removed {
			added, removed = at-i, j
		}
	}
	if removed == maxGap {
		return min(len(rest), gram*2, len(t.codes)-i), len(rest)
	}
	return added, removed
}

// weigh compares the text's words from start to end with the reference's words
// in their place. Other names and slips of the pen leave the terms as they were.
func (t *text) weigh(start, end int, removed string) (changed int, alters bool) {
	const (
		maxName     = 24 // words that may be put in, if they are capitalised
		maxDropped  = 8  // words that may be left out
		maxOrdinary = 3  // lower-case words that may be put in, and one fewer where they replace nothing
	)
	var spare [256]int16
	for i := range len(removed) {
		spare[removed[i]]++
	}
	added, ordinary, dropped := 0, 0, len(removed)
	for i, w := range t.words[start:end] {
		switch c := t.codes[start+i]; {
		case spare[c] > 0:
			spare[c]--
			dropped--
			continue
		case c >= firstWeighty && (!w.name || removed == "" || !isInNames(w.text)):
			alters = true
		case !w.name && !isFiller(w.text):
			ordinary++
		}
		added++
	}
	for _, n := range spare[firstWeighty:] {
		alters = alters || n > 0
	}
	return added + dropped, alters || added > maxName || dropped > added+maxDropped || ordinary > min(dropped+maxOrdinary-1, maxOrdinary)
}

// isInNames tells the weighty words that may also be part of a holder's name.
func isInNames(word string) bool {
	switch word {
	case "mozilla", "apache", "eclipse", "gnu", "research", "government", "academic", "educational", "commercial", "nuclear", "personal", "may":
		return true
	}
	return false
}

// isFiller tells the words that join names, or that some copies have and others lack.
func isFiller(word string) bool {
	switch word {
	case "the", "of", "and", "or", "nor", "its", "their", "any", "other", "name", "names", "author", "authors", "contributors",
		"copyright", "holder", "holders", "owner", "project", "including", "next", "paragraph":
		return true
	}
	return false
}
