package term

import "github.com/universal-agent-harness/uah/internal/consent"

// Agreements is the result of "uah agree".
type Agreements struct {
	Versioned
	Settings []consent.State `json:"settings"`
}

// Print shows each setting.
func (v Agreements) Print(out *Stream) {
	if len(v.Settings) == 0 {
		out.Printf("This repository asks for nothing that needs your agreement.\n")
	}
	for _, setting := range v.Settings {
		out.Agreement(setting)
	}
}

// Agreement shows what one setting would do, and whether it may.
func (s *Stream) Agreement(setting consent.State) {
	style := Notice
	if setting.Status == consent.Agreed {
		style = Good
	}
	s.Printf("%-8s  %s: %s\n", style.Of(string(setting.Status)), Strong.Of(setting.Field), setting.Does)
	for _, file := range setting.Files {
		s.Printf("          with %s as it is now\n", file)
	}
}
