package retrieval

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// The bootstrap takes maxResamples samples of a small golden set. Of a large one it
// takes as many as maxDraws allows, but never under minResamples.
const (
	maxResamples = 10_000
	minResamples = 1_000
	maxDraws     = 20_000_000
)

// comparison is what the policy needs to choose between a run and its baseline.
type comparison struct {
	Primary string `json:"primary"`
	// Metrics holds the primary metric, and the others that guard against a trade-off.
	Metrics map[string]difference `json:"metrics"`
}

type difference struct {
	Baseline float64 `json:"baseline"`
	Delta    float64 `json:"delta"`
	// Low and High bound the 95% interval of Delta.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Pairs is the number of queries, or groups, compared.
	Pairs  int `json:"pairs"`
	Better int `json:"better"`
	Worse  int `json:"worse"`
}

func compare(candidate, baseline scores, primary string, thresholds map[string]any) (comparison, error) {
	if candidate[primary] == nil {
		return comparison{}, fmt.Errorf("config.primary is %s, which this golden set cannot compare: choose from %v", primary, slices.Sorted(maps.Keys(candidate)))
	}
	c := comparison{Primary: primary, Metrics: map[string]difference{}}
	for _, metric := range append(slices.Collect(maps.Keys(thresholds)), primary, "recall@5", "mrr", "jaccard@5", "abstention") {
		if _, done := c.Metrics[metric]; !done && candidate[metric] != nil {
			c.Metrics[metric] = bootstrap(candidate[metric], baseline[metric])
		}
	}
	return c, nil
}

// bootstrap resamples the per-query differences with a fixed seed, so that equal inputs give an equal interval.
func bootstrap(candidate, baseline []float64) difference {
	n := len(candidate)
	d := difference{Baseline: tidy(mean(baseline)), Pairs: n}
	var changes []float64
	for i := range candidate {
		change := tidy(candidate[i] - baseline[i])
		changes = append(changes, change)
		d.Better += int(indicator(change > 0))
		d.Worse += int(indicator(change < 0))
	}
	if d.Better+d.Worse == 0 {
		return d
	}
	random := rand.NewPCG(1, 1)
	means := make([]float64, min(max(maxDraws/n, minResamples), maxResamples))
	for i := range means {
		for range n {
			means[i] += changes[(random.Uint64()>>32)*uint64(n)>>32]
		}
		means[i] /= float64(n)
	}
	slices.Sort(means)
	tail := len(means) / 40
	d.Delta, d.Low, d.High = tidy(mean(changes)), tidy(means[tail]), tidy(means[len(means)-1-tail])
	return d
}
