package cue

// Undo is the profile's undo section. schema/undo.cue explains each field.
type Undo struct {
	Enabled   bool  `json:"enabled"`
	MaxFileMB int64 `json:"max_file_mb"`
	MaxSizeMB int64 `json:"max_size_mb"`
	MaxDays   int   `json:"max_days"`
}
