package retrieval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const maxFindings = 200

// scores holds each metric's value for every query, or for every paraphrase
// group. Two runs on one golden set have them in the same order.
type scores map[string][]float64

func (s scores) add(metric string, value float64) { s[metric] = append(s[metric], value) }

func (s scores) means() map[string]float64 {
	means := map[string]float64{}
	for metric, values := range s {
		means[metric] = tidy(mean(values))
	}
	return means
}

func (g *golden) score(r *run, cutoffs []int) scores {
	s := scores{}
	groups := map[string][][]result{}
	for _, t := range g.tasks {
		results := r.results(t)
		if t.abstain {
			// Only a TREC run has no other way to abstain than to leave the query out.
			s.add("abstention", indicator(len(results) == 0 && (r.answers[t.id] != nil || !r.jsonl)))
			continue
		}
		s.addRanking(t, results, cutoffs)
		if t.group != "" {
			groups[t.group] = append(groups[t.group], results)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		for _, k := range cutoffs {
			if len(groups[name]) > 1 {
				s.add(at("jaccard", k), stability(groups[name], k))
			}
		}
	}
	return s
}

func (s scores) addRanking(t *task, results []result, cutoffs []int) {
	ideal := slices.DeleteFunc(slices.Sorted(maps.Values(t.gains)), func(gain int) bool { return gain <= 0 })
	slices.Reverse(ideal)
	gains := make([]int, len(results))
	var found, precisions, reciprocal float64
	for i, r := range results {
		if gains[i] = max(t.gains[r.document], 0); gains[i] > 0 {
			found++
			precisions += found / float64(i+1)
			reciprocal = max(reciprocal, 1/float64(i+1))
		}
	}
	s.add("mrr", reciprocal)
	s.add("map", ratio(precisions, float64(len(ideal))))
	for _, k := range cutoffs {
		var relevant float64
		for _, gain := range first(gains, k) {
			relevant += indicator(gain > 0)
		}
		s.add(at("recall", k), ratio(relevant, float64(len(ideal))))
		s.add(at("precision", k), relevant/float64(k))
		s.add(at("ndcg", k), ratio(discounted(first(gains, k)), discounted(first(ideal, k))))
	}
}

func discounted(gains []int) (sum float64) {
	for i, gain := range gains {
		sum += float64(gain) / math.Log2(float64(i+2))
	}
	return sum
}

// stability is the mean Jaccard index of the top k results over every pair of
// paraphrases. Two empty answers score zero, so that silence is not stable.
func stability(answers [][]result, k int) float64 {
	var sum, pairs float64
	for i, a := range answers {
		top := map[id]bool{}
		for _, r := range first(a, k) {
			top[r.document] = true
		}
		for _, b := range answers[i+1:] {
			var shared float64
			for _, r := range first(b, k) {
				shared += indicator(top[r.document])
			}
			sum += ratio(shared, float64(len(top)+len(first(b, k)))-shared)
			pairs++
		}
	}
	return sum / pairs
}

// counts returns the metrics that are not means.
func (g *golden) counts(r *run) map[string]float64 {
	counts := map[string]float64{"queries": float64(len(g.tasks)), "missing": 0}
	var latencies []float64
	timed := true
	for _, t := range g.tasks {
		switch a := r.answers[t.id]; {
		case a == nil:
			counts["missing"] += indicator(r.jsonl || !t.abstain)
		case a.latencyMS == nil:
			timed = false
		default:
			latencies = append(latencies, *a.latencyMS)
		}
	}
	// Percentiles of only some answers could leave out the slow ones.
	if slices.Sort(latencies); timed && len(latencies) > 0 {
		for _, p := range []int{50, 90, 95, 99} {
			counts["latency_p"+strconv.Itoa(p)] = latencies[(p*len(latencies)+99)/100-1]
		}
	}
	return counts
}

// forbiddenResults looks at the whole of each answer, since a caller may use all of it.
func (g *golden) forbiddenResults(r *run) []sdk.Finding {
	var findings []sdk.Finding
	for _, t := range g.tasks {
		for i, found := range r.results(t) {
			if slices.Contains(t.forbidden, found.document) {
				findings = append(findings, sdk.Finding{
					Rule: "forbidden-result", Path: g.file, Line: t.line,
					Message:     fmt.Sprintf("query %s returns %s at rank %d, and the task forbids it", t.id, found.document, i+1),
					Fingerprint: string(t.id + ":" + found.document),
					Facts:       map[string]any{"query": t.id, "document": found.document, "rank": i + 1},
				})
			}
		}
	}
	return findings
}

func at(measure string, k int) string { return measure + "@" + strconv.Itoa(k) }

func first[T any](list []T, k int) []T { return list[:min(k, len(list))] }

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// tidy drops floating-point dust, so that a mean of exactly 0.8 meets a threshold of 0.8.
func tidy(value float64) float64 { return math.Round(value*1e12)/1e12 + 0 }
