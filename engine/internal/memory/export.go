package memory

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/policies"
)

// Export is how an attempt to write a dataset went.
type Export struct {
	Version int `json:"version"`
	// Written is false while Request waits for a person.
	Written bool   `json:"written"`
	Request string `json:"request,omitempty"`
	// Entries counts the dataset's lines, and Quality is their mean score.
	Entries int     `json:"entries"`
	Quality float64 `json:"quality"`
	// LeftOut says why each other entry may not leave.
	LeftOut []policies.Reason `json:"left_out"`
}

// example is one line of a dataset. It has no provenance, which would name people.
type example struct {
	Version  int      `json:"version"`
	Type     string   `json:"type"`
	Title    string   `json:"title"`
	Text     string   `json:"text"`
	Entities []string `json:"entities"`
	Tags     []string `json:"tags"`
	Quality  float64  `json:"quality"`
}

// Export writes the entries that pass the filter and the policies to file, anonymised,
// once a person has signed for exactly those bytes. names are hidden beside the workers'.
func (s *Store) Export(ctx context.Context, file string, filter Filter, names []string) (result Export, err error) {
	result = Export{Version: 1, LeftOut: []policies.Reason{}}
	err = s.journal.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		chosen, records, err := s.choose(ctx, tx.Reader, filter, &result)
		if err != nil || len(chosen) == 0 {
			return err
		}
		content := render(chosen, append(names, s.setting.Worker, filepath.Base(s.setting.Root)))
		digest := fmt.Sprintf("%x", sha256.Sum256(content))
		claim, err := s.claimExport(ctx, tx, journal.Request{
			Stamp: s.stamp(), ID: digest[:8], Kind: "dataset", Digest: digest, Reasons: records[0].Decision.Ask,
		}, fmt.Sprintf("export %d memory entries as a dataset:\n%s", len(chosen), content))
		if result.Request, result.Written = digest[:8], claim.Granted; err != nil || !claim.Granted {
			return err
		}
		for i, entry := range chosen {
			entry.Tier = dataset
			err = errors.Join(err, s.record(ctx, tx, entry, "exported under approval "+result.Request, records[i]))
		}
		if err != nil {
			return err
		}
		return maybe.WriteFile(file, content, 0o600)
	})
	return result, err
}

// claimExport keeps beside the journal a text that is too long for it, so that the approver reads all of it.
func (s *Store) claimExport(ctx context.Context, tx *journal.Tx, request journal.Request, text string) (_ approval.Claim, err error) {
	if request.Text = fmt.Sprintf("%.32000s", text); request.Text != text {
		if request.Detail, err = approval.KeepDetail(paths.InState(s.setting.Root), text); err != nil {
			return approval.Claim{}, err
		}
	}
	return s.setting.Approvals.Claim(ctx, tx, request)
}

func (s *Store) choose(ctx context.Context, r journal.Reader, filter Filter, result *Export) (chosen []Entry, records []policies.Record, err error) {
	all, err := entries(ctx, r, "")
	if err != nil {
		return nil, nil, err
	}
	total := 0.0
	for _, entry := range slices.DeleteFunc(all, func(e Entry) bool { return !filter.admits(e) }) {
		record, err := s.decide(ctx, entry, dataset)
		if err != nil {
			return nil, nil, err
		}
		if result.LeftOut = append(result.LeftOut, record.Decision.Deny...); record.Decision.Outcome != policies.Deny {
			chosen, records, total = append(chosen, entry), append(records, record), total+entry.Quality
		}
	}
	result.Entries, result.Quality = len(chosen), total/float64(max(1, len(chosen)))
	return chosen, records, nil
}

func render(chosen []Entry, names []string) (content []byte) {
	for _, e := range chosen {
		names = append(names, e.Provenance.Worker)
	}
	hide := anonymiser(names)
	hideAll := func(texts []string) []string {
		hidden := make([]string, len(texts))
		for i, text := range texts {
			hidden[i] = hide(text)
		}
		return hidden
	}
	for _, e := range chosen {
		line, _ := json.Marshal(example{1, e.Type, hide(e.Title), hide(e.Text), hideAll(e.Entities), hideAll(e.Tags), e.Quality}) // plain data
		content = append(append(content, line...), '\n')
	}
	return content
}

// anonymiser hides what has a recognisable shape, and the given names. The approver reads the result for the rest.
func anonymiser(names []string) func(string) string {
	patterns := [][2]string{
		{`(?i)\b[a-z][a-z0-9+.-]*://[^\s<>"')]+`, "[url]"},
		{`[\pL\pN._%+-]+@[\pL\pN-]+(\.[\pL\pN-]+)+`, "[email]"},
		{`(?i)(/home/|/Users/|[A-Z]:\\Users\\)[^\s/\\]+|/root\b`, "~"},
		{`\b\d{1,3}(\.\d{1,3}){3}\b|(?i)\b([0-9a-f]{1,4}:){4,7}[0-9a-f]{1,4}\b`, "[address]"},
		{`(?i)\b([a-z0-9-]+\.)+(com|net|org|io|dev|cloud|corp|internal|lan)\b`, "[host]"},
		{`\+\d[\d ()-]{7,}\d`, "[phone]"},
		{`(^|\s)@[\pL][\pL\pN-]+(\s|[.,:;]|$)`, "${1}[name]${2}"},
	}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	for _, name := range names {
		if name = strings.TrimSpace(name); len(name) > 1 {
			patterns = append(patterns, [2]string{`(?i)(^|[^\pL\pN\[])` + regexp.QuoteMeta(name) + `($|[^\pL\pN])`, "${1}[name]${2}"})
		}
	}
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(strings.ToValidUTF8(pattern[0], "."))
	}
	return func(text string) string {
		for i, pattern := range compiled {
			text = pattern.ReplaceAllString(text, patterns[i][1])
		}
		return text
	}
}
