package paths

// What the user's state folder holds for those who supervise sessions.
const (
	Repositories = "repositories" // the root of each worktree that has a journal
	Halts        = "halts"        // each halted session, for the worktrees that it has yet to reach
)
