package term

import "github.com/universal-agent-harness/uah/internal/advisories"

// Advisories is the result of "uah advisories fetch".
type Advisories struct {
	Versioned
	Folder     string              `json:"folder"`
	Advisories []FetchedAdvisories `json:"advisories"`
	// Error says why some zips are missing from the list.
	Error string `json:"error,omitempty"`
}

// FetchedAdvisories is one zip that is now up to date.
type FetchedAdvisories struct {
	advisories.Source
	Changed bool `json:"changed"`
}

// Print gives a line for each zip.
func (v Advisories) Print(out *Stream) {
	for _, zip := range v.Advisories {
		state := "unchanged"
		if zip.Changed {
			state = "fetched"
		}
		out.Printf("%-9s  %s  records: %d  %s\n", state, Strong.Of(zip.Path), zip.Records, Faint.Of("sha256 "+zip.SHA256[:12]))
	}
	out.Printf("They are in %s.\n", v.Folder)
}
