package term

import (
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/provenance"
)

// Blame is the result of "uah blame".
type Blame struct {
	Versioned
	Path  string            `json:"path"`
	Lines []provenance.Line `json:"lines"`
	// Rejected are the records of those lines' commits that count for nothing.
	Rejected   []RejectedRecord `json:"rejected"`
	OwnKeyOnly bool             `json:"own_key_only"`
	Shallow    bool             `json:"shallow"`
	NoNotes    bool             `json:"no_notes"`
}

// RejectedRecord is a record that is not verified, and its commit.
type RejectedRecord struct {
	Commit string `json:"commit"`
	provenance.Found
}

// NewBlame keeps of the history what bears on the lines.
func NewBlame(path string, lines []provenance.Line, history provenance.History, ownKeyOnly bool) Blame {
	v := Blame{Path: path, Lines: OrEmpty(lines), Rejected: []RejectedRecord{}, OwnKeyOnly: ownKeyOnly, Shallow: history.Shallow, NoNotes: history.NoNotes}
	for _, commit := range history.Commits {
		for _, found := range commit.Records {
			if found.Status != provenance.Verified {
				v.Rejected = append(v.Rejected, RejectedRecord{commit.ID, found})
			}
		}
	}
	return v
}

// Print gives a row for each line, and then what the rows cannot show.
func (v Blame) Print(out *Stream) {
	styles := map[provenance.Origin]Style{provenance.Agent: Strong, provenance.Declared: Notice}
	counts, width := map[provenance.Origin]int{}, len(provenance.Declared)
	for _, line := range v.Lines {
		counts[line.Origin]++
		width = max(width, len(blameLabel(line)))
	}
	row := "%-8s %-" + strconv.Itoa(width) + "s %" + strconv.Itoa(len(strconv.Itoa(len(v.Lines)))) + "d  %s\n"
	for _, line := range v.Lines {
		out.Printf(row, Faint.Of(line.Commit[:min(len(line.Commit), 8)]), styles[line.Origin].Of(blameLabel(line)), line.Number, Lines(line.Text))
	}
	out.Printf("\nOf %d lines: %d agent, %d declared, %d unknown, %d uncommitted.\n", len(v.Lines),
		counts[provenance.Agent], counts[provenance.Declared], counts[provenance.Unknown], counts[provenance.Uncommitted])
	out.Printf("No record never means that a person wrote it, and a record is only as trustworthy as the machine that signed it.\n")
	if v.OwnKeyOnly {
		out.Printf("Only your own key is trusted. For others' records, give --trust FILE.\n")
	}
	warning := Notice.Of("warning:")
	for _, r := range v.Rejected {
		out.Printf("%s a record of %.8s is %s, and counts for nothing: %s.\n", warning, r.Commit, r.Status, r.Problem)
	}
	if v.Shallow {
		out.Printf("%s this clone is shallow, so older lines are put down to its first commit.\nnext: git fetch --unshallow\n", warning)
	}
	if v.NoNotes {
		out.Printf("%s this clone has no records: none were fetched, or none were made.\nnext: uah records fetch\n", warning)
	}
}

func blameLabel(line provenance.Line) string {
	return strings.TrimSpace(string(line.Origin) + " " + line.Runtime)
}
