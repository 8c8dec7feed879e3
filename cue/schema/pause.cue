package schema

// pause limits "uah pause", usually in a floor. It also binds a pause that is already running.
#Profile: pause: {
	// allowed: false forbids it.
	allowed?: bool

	// max is the most that a user's pauses may last in any 24 hours, all worktrees together.
	max?: #Duration
}
