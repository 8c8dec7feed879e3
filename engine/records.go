package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/records"
)

// Record signs a record for each new commit that holds a session's work, and returns how many there were.
// It waits for any other process that is doing so.
func (o ownWorktree) Record(ctx context.Context) (int, error) {
	return records.Write(ctx, o.w.rooms().home)
}

// RecordsDue reports, cheaply, whether Record may have something to do.
func (o ownWorktree) RecordsDue() bool { return records.Due(o.w.rooms().home) }

// FetchRecords adds a remote's records to the clone's. It returns false if the remote has none.
func (o ownWorktree) FetchRecords(ctx context.Context, remote string) (bool, error) {
	return records.Fetch(ctx, o.w.rooms().home, remote)
}

// PushRecords gives a remote this user's records of the commits that it has, and returns how many it lacked.
// With await set, it also waits for a push of commits that is under way.
func (o ownWorktree) PushRecords(ctx context.Context, remote string, await bool) (int, error) {
	return records.Push(ctx, o.w.rooms().home, remote, await)
}
