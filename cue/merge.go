package cue

// Merge is what a change's agent work must meet. schema/merge.cue explains each field.
type Merge struct {
	RequireConfined bool              `json:"require_confined,omitempty"`
	RequireReview   Globs             `json:"require_review,omitempty"`
	RefuseUnknown   bool              `json:"refuse_unknown,omitempty"`
	RecordKeys      map[string]string `json:"record_keys,omitempty"`
}

// HasCondition reports whether anything is demanded.
func (m Merge) HasCondition() bool { return m.RequireConfined || len(m.RequireReview) > 0 }
