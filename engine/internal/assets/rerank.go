package assets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/assets/words"
)

const (
	coverageWeight = 2
	// Two words start to count as related at unrelated, and as the same at 1.
	unrelated = 0.35
	// namedAbove is how related a word must be for the reasons to mention it.
	namedAbove = 0.3
)

// rerank reads each shortlisted asset word by word, which gives its confidence and reasons, and orders the list.
func (r *ranking) rerank(candidates []candidate) {
	vectors := vectorCache{}
	for i := range candidates {
		c := &candidates[i]
		c.Confidence, c.Reasons = r.coverage(c, vectors)
		if r.config.Stages.Rerank {
			c.Score += coverageWeight * c.Confidence
		}
		if int(c.row) < len(r.cosines) && r.cosines[c.row] >= leastCosine {
			c.Reasons = append(c.Reasons, fmt.Sprintf("near in meaning (%.2f, %s)", r.cosines[c.row], r.embedder.model()))
			if _, trained := r.embedder.(endpoint); trained {
				c.Confidence = max(c.Confidence, r.cosines[c.row])
			}
		}
		if strings.EqualFold(strings.TrimSpace(r.query.Text), c.ID) {
			c.Score, c.Confidence, c.Reasons = 2*c.Score, 1, append(c.Reasons, "asked for by name")
		}
		if j := slices.IndexFunc(r.query.favour, func(f string) bool { return f == c.Kind || slices.Contains(c.Tags, f) }); j >= 0 {
			c.Score, c.Reasons = favourFactor*c.Score, append(c.Reasons, "the mode favours "+r.query.favour[j])
		}
	}
	slices.SortStableFunc(candidates, byScore)
}

// coverage is the share of the query that the asset holds, in the same or in related words. Rare words weigh most.
func (r *ranking) coverage(c *candidate, vectors vectorCache) (float64, []string) {
	var covered, whole float64
	var same, related []string
	summary := c.summary()
	for _, t := range r.terms {
		weight := words.Rarity(t.word)
		whole += weight
		if t.scores[c.row] > 0 {
			covered, same = covered+weight, append(same, t.word)
			continue
		}
		word, likeness := vectors.nearest(t.word, summary)
		if covered += weight * likeness; likeness > namedAbove {
			related = append(related, t.word+" ~ "+word)
		}
	}
	reasons := []string{}
	if len(same) > 0 {
		reasons = append(reasons, "has the words "+strings.Join(same, ", "))
	}
	if len(related) > 0 {
		reasons = append(reasons, "has related words: "+strings.Join(related, ", "))
	}
	// A long request says much that no asset would repeat, so past two rare words each counts for less.
	return min(1, covered/max(min(whole, 1.5+whole/4), 1e-9)), reasons
}

type vectorCache map[string][]float32

func (v vectorCache) of(word string) []float32 {
	if _, known := v[word]; !known {
		v[word] = words.Vector(word)
	}
	return v[word]
}

func (v vectorCache) nearest(word string, among []string) (nearest string, likeness float64) {
	want := v.of(word)
	for _, other := range among {
		if l := (float64(words.Dot(want, v.of(other))) - unrelated) / (1 - unrelated); l > likeness {
			nearest, likeness = other, l
		}
	}
	return nearest, likeness
}
