package records

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

// pushPatience is how long a push that has begun is waited for.
const pushPatience = 2 * time.Minute

// Fetch adds a remote's records to the clone's. It returns false if the remote has none.
func Fetch(ctx context.Context, h *home.Home, remote string) (found bool, err error) {
	err = locked(ctx, h.Repo, func() error {
		found, err = provenance.Fetch(ctx, h.Repo.Root, remote)
		return err
	})
	return found, err
}

// Push gives a remote this user's records of the commits that it has, and returns how many it lacked.
// With await set, a push of commits is under way, and theirs follow once the remote has taken them.
func Push(ctx context.Context, h *home.Home, remote string, await bool) (added int, err error) {
	before, err := provenance.Pushed(ctx, h.Repo.Root, remote)
	if err != nil {
		return 0, err
	}
	if added, err = push(ctx, h, remote); err != nil || !await {
		return added, err
	}
	for start := time.Now(); time.Since(start) < pushPatience; time.Sleep(250 * time.Millisecond) {
		if now, err := provenance.Pushed(ctx, h.Repo.Root, remote); err != nil {
			return added, err
		} else if now != before {
			more, err := push(ctx, h, remote)
			return added + more, err
		}
	}
	return added, nil
}

func push(ctx context.Context, h *home.Home, remote string) (added int, err error) {
	if _, err := Write(ctx, h); err != nil {
		return 0, err
	}
	trust, err := sign.OwnTrust(ctx, own.Key{})
	if err != nil {
		return 0, err
	}
	err = locked(ctx, h.Repo, func() error {
		added, err = provenance.Push(ctx, h.Repo.Root, remote, trust.VerifyMessage)
		return err
	})
	return added, err
}
