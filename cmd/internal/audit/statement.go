package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// PredicateType names a report in an in-toto statement.
const PredicateType = "urn:uah:audit:v1"

// Statement wraps the report in an in-toto statement about a file that shows it, and about the range's newest commit.
func (r *Report) Statement(file string, content []byte) ([]byte, error) {
	type subject struct {
		Name   string            `json:"name"`
		Digest map[string]string `json:"digest"`
	}
	sum := sha256.Sum256(content)
	return json.Marshal(struct {
		Type          string    `json:"_type"`
		Subject       []subject `json:"subject"`
		PredicateType string    `json:"predicateType"`
		Predicate     *Report   `json:"predicate"`
	}{"https://in-toto.io/Statement/v1", []subject{
		{file, map[string]string{"sha256": hex.EncodeToString(sum[:])}},
		{r.Repository, map[string]string{"gitCommit": r.Commits[0].ID}},
	}, PredicateType, r})
}
