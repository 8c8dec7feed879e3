package schema

// undo bounds the snapshots that are taken before tool calls. docs/undo.md says what they cover.
#Profile: undo: {
	// enabled false records nothing. Discarding or overwriting any uncommitted work then asks.
	enabled: bool | *true

	// max_file_mb is the size of the largest file that is covered.
	max_file_mb: int & >=1 & <=1024 | *32

	// max_size_mb is the size of this worktree's store, past which the oldest sessions that are not live are dropped.
	max_size_mb: int & >=1 & <=1048576 | *1024

	// max_days is how long a session's snapshots are kept after its last change.
	max_days: int & >=1 & <=3650 | *14
}
