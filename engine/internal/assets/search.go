package assets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// shortlist is how many assets are read and reranked.
	shortlist = 30
	// denseWeight makes a cosine comparable with a lexical score.
	denseWeight = 4
	// leastCosine is the likeness that brings in an asset which shares no word with the query.
	leastCosine = 0.3
	// favourFactor lifts the kinds and tags that a pack's mode favours.
	favourFactor = 1.25
)

// Query is what to look for.
type Query struct {
	Text string
	Filter
	Limit int

	favour []string
}

// Result is an asset with why it was found.
type Result struct {
	Asset
	// Score orders the results of one search.
	Score float64 `json:"score"`
	// Confidence, from 0 to 1, is how much of the query the asset covers.
	Confidence float64  `json:"confidence"`
	Reasons    []string `json:"reasons"`
}

// Answer is a search's results, best first.
type Answer struct {
	Results []Result `json:"results"`
	// Fallback says why the configured embeddings were not used, if they were not.
	Fallback string `json:"fallback,omitempty"`
	// Unknown lists the query's words that no asset holds.
	Unknown []string `json:"unknown,omitempty"`
	// Skipped is set by [Search], which has no library to ask.
	Skipped []Problem `json:"skipped,omitempty"`
}

type candidate struct {
	Result
	row int64
}

// ranking is one query's way through the stages.
type ranking struct {
	*Library
	query    Query
	terms    []term
	scores   map[int64]float64
	cosines  []float64
	embedder embedder
	fallback string
}

// Search ranks the assets for a query.
func (l *Library) Search(ctx context.Context, query Query) (Answer, error) {
	if strings.TrimSpace(query.Text) == "" || query.Limit < 1 {
		return Answer{}, errors.New("a search needs some words, and a limit of at least 1")
	}
	r := &ranking{Library: l, query: query}
	var err error
	if r.terms, r.scores, err = l.rankByWords(ctx, query.Text); err != nil {
		return Answer{}, fmt.Errorf("search the asset index: %w", err)
	}
	if l.config.Stages.Dense {
		if err := r.fuseMeaning(ctx); err != nil {
			return Answer{}, fmt.Errorf("search the asset index: %w", err)
		}
	}
	candidates, err := r.shortlist(ctx)
	if err != nil {
		return Answer{}, err
	}
	r.rerank(candidates)
	if l.config.Stages.Links {
		if candidates, err = r.followLinks(ctx, candidates); err != nil {
			return Answer{}, err
		}
	}
	answer := Answer{Results: []Result{}, Fallback: r.fallback}
	for _, c := range candidates[:min(len(candidates), query.Limit)] {
		c.Score, c.Confidence = math.Round(c.Score*1e4)/1e4, math.Round(c.Confidence*100)/100
		answer.Results = append(answer.Results, c.Result)
	}
	for _, t := range r.terms {
		if t.assets == 0 {
			answer.Unknown = append(answer.Unknown, t.word)
		}
	}
	return answer, nil
}

// fuseMeaning adds weighted scores rather than reciprocal ranks, which would
// throw away how much better a rare word's match is than the next result.
func (r *ranking) fuseMeaning(ctx context.Context) (err error) {
	if server := r.config.Embeddings; server != nil {
		r.embedder = endpoint{server.URL, server.Model}
		if r.cosines, err = r.rankByMeaning(ctx, r.embedder, r.query.Text); err != nil {
			r.fallback = fmt.Sprintf("the embeddings endpoint failed, so the built-in word vectors were used: %v", err)
		}
	}
	if r.embedder == nil || err != nil {
		r.embedder = wordVectors{}
		if r.cosines, err = r.rankByMeaning(ctx, r.embedder, r.query.Text); err != nil {
			return err
		}
	}
	for row, cosine := range r.cosines {
		if _, shared := r.scores[int64(row)]; shared || cosine >= leastCosine {
			r.scores[int64(row)] += denseWeight * max(cosine, 0)
		}
	}
	return nil
}

// shortlist reads down the ranking until enough assets have passed the filter.
func (r *ranking) shortlist(ctx context.Context) ([]candidate, error) {
	var kept []candidate
	for rows := range slices.Chunk(best(r.scores), shortlist) {
		loaded, err := r.load(ctx, "row IN (SELECT value FROM json_each(?))", jsonRows(rows))
		if err != nil {
			return nil, err
		}
		for i := range loaded {
			loaded[i].Score = r.scores[loaded[i].row]
		}
		slices.SortStableFunc(loaded, byScore)
		if kept = r.admit(kept, loaded); len(kept) >= max(shortlist, r.query.Limit) {
			break
		}
	}
	return kept, nil
}

// admit also drops repeats: one skill is often copied into each runtime's folder.
func (r *ranking) admit(kept, more []candidate) []candidate {
	for _, c := range more {
		if r.admits(r.query.Filter, c.Asset) && !slices.ContainsFunc(kept, func(k candidate) bool { return k.ID == c.ID }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func byScore(a, b candidate) int { return cmp.Compare(b.Score, a.Score) }

// followLinks puts what the best results link to just after them.
func (r *ranking) followLinks(ctx context.Context, ranked []candidate) ([]candidate, error) {
	const followed = 3
	var out []candidate
	for i, from := range ranked {
		if out = r.admit(out, ranked[i:i+1]); i >= followed {
			continue
		}
		for _, link := range from.Links {
			linked, err := r.named(ctx, link)
			if err != nil {
				return nil, err
			}
			for j := range linked {
				linked[j].Score, linked[j].Confidence, linked[j].Reasons = from.Score, from.Confidence, []string{"linked from " + from.ID}
			}
			out = r.admit(out, linked)
		}
	}
	return out, nil
}
