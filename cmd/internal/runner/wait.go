package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// The names of the files in the folder for grants.
const (
	requestSuffix = ".request.json"
	grantPattern  = "*grant*"
)

// Waiting is a request that a run waits for.
type Waiting struct {
	RefusedCall
	Until time.Time
	// File is where the request was written. With no folder for that, Exported holds it.
	File     string
	Exported []byte
	// NotExported says why it can be approved only on this machine.
	NotExported error
}

// openGrants holds the folder open from before any worker starts, so that none can put a link in its place.
func (r *run) openGrants() (err error) {
	if r.Grants == "" {
		return nil
	}
	if r.Grants, err = filepath.Abs(r.Grants); err != nil {
		return err
	}
	if err := os.MkdirAll(r.Grants, 0o700); err != nil {
		return err
	}
	dir, err := filepath.EvalSymlinks(r.Grants)
	if err != nil {
		return err
	}
	if below, err := filepath.Rel(r.worktree.Repo.Root, dir); err == nil && filepath.IsLocal(below) {
		return fmt.Errorf("%s is in the worktree, where its files would be taken for the work\nnext: give --grants a folder outside", r.Grants)
	}
	r.grants, err = os.OpenRoot(dir)
	r.offered = map[[sha256.Size]byte]bool{}
	return err
}

// awaitGrants waits for a person's answer to each refused call that one could allow, and returns those that were approved.
func (r *run) awaitGrants(ctx context.Context, status engine.Status, t journal.Turn, refused []RefusedCall) ([]RefusedCall, error) {
	if r.Wait <= 0 {
		return nil, nil
	}
	asked := slices.DeleteFunc(slices.Clone(refused), func(call RefusedCall) bool { return call.Request == "" })
	waiting, err := r.stillWaiting(ctx, asked)
	if err != nil {
		return nil, err
	}
	until := time.Now().Add(r.Wait)
	for _, call := range waiting {
		r.Waits(r.export(ctx, Waiting{RefusedCall: call, Until: until}))
	}
	alive, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go r.watch(alive, func(error) {}, t.Stamp, status) // only to keep the lock
	for look := time.Tick(watchEvery); len(waiting) > 0; {
		if time.Now().After(until) {
			return nil, stop{journal.ActionPause, fmt.Sprintf("nobody answered request %s within %s", waiting[0].Request, r.Wait)}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-look:
		}
		r.importGrants(ctx, waiting)
		if waiting, err = r.stillWaiting(ctx, waiting); err != nil {
			return nil, err
		}
	}
	return r.approved(ctx, asked)
}

// stillWaiting keeps one call for each request that has no answer yet.
func (r *run) stillWaiting(ctx context.Context, calls []RefusedCall) (waiting []RefusedCall, err error) {
	requests, err := r.worktree.Requests(ctx)
	for _, request := range requests {
		if i := slices.IndexFunc(calls, func(call RefusedCall) bool { return call.Request == request.ID }); i >= 0 {
			waiting = append(waiting, calls[i])
		}
	}
	return waiting, err
}

// approved keeps the calls whose latest answer is an approval that has not been used.
func (r *run) approved(ctx context.Context, calls []RefusedCall) (approved []RefusedCall, err error) {
	j, err := r.worktree.Journal(ctx)
	if err != nil {
		return nil, err
	}
	for _, call := range calls {
		if r.grants != nil {
			_ = r.grants.Remove(call.Request + requestSuffix) // a request that stays does no harm
		}
		answer, _, err := j.Last(ctx, journal.Filter{Key: call.Request, Kinds: []string{journal.KindApproval, journal.KindReceipt}})
		if err != nil {
			return nil, err
		}
		if answer.Kind == journal.KindApproval && !slices.ContainsFunc(approved, func(other RefusedCall) bool { return other.Request == call.Request }) {
			_, whole, _ := r.worktree.Request(ctx, call.Request) // without it, the prompt has the call's first line
			call.Whole = clip(whole, maxPromptPart/4/len(calls))
			approved = append(approved, call)
			r.Heard("request " + call.Request + " is approved")
		}
	}
	return approved, nil
}

func (r *run) export(ctx context.Context, w Waiting) Waiting {
	request, err := r.worktree.Own(own.Key{}).ExportRequest(ctx, w.Request)
	if err == nil {
		w.Exported, err = request.Encode()
	}
	if err == nil && r.grants != nil {
		name := w.Request + requestSuffix
		if err = r.put(name, w.Exported); err == nil {
			w.File, w.Exported = filepath.Join(r.Grants, name), nil
		}
	}
	w.NotExported = err
	return w
}

// put makes a file appear whole, and writes through no link that a worker has left.
func (r *run) put(name string, content []byte) error {
	draft := "." + name
	_ = r.grants.Remove(draft) // there is seldom one
	file, err := r.grants.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return r.grants.Rename(draft, name)
}

// importGrants tries each new content in the folder once. A file that is still being written is tried again when it has grown.
func (r *run) importGrants(ctx context.Context, waiting []RefusedCall) {
	if r.grants == nil {
		return
	}
	names, _ := fs.Glob(r.grants.FS(), grantPattern) // the pattern is sound
	for _, name := range names {
		content := r.readOffered(name)
		if sum := sha256.Sum256(content); len(content) > 0 && !r.offered[sum] {
			var err error
			if r.offered[sum], err = r.importGrant(ctx, content, waiting); err != nil {
				r.Heard(fmt.Sprintf("%s is not imported: %v", name, err))
			}
		}
	}
}

// readOffered gives nothing for what is no plain file, and does not wait on a pipe.
func (r *run) readOffered(name string) []byte {
	file, err := r.grants.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, grants.MaxBytes+1)) // a part is refused as one
	return content
}

// importGrant leaves a grant for another request untried, since several runs may share the folder.
func (r *run) importGrant(ctx context.Context, content []byte, waiting []RefusedCall) (tried bool, err error) {
	grant, err := grants.ReadGrant(content)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return true, errors.New(cause)
	}
	if !slices.ContainsFunc(waiting, func(call RefusedCall) bool { return call.Request == grant.Request }) {
		return false, nil
	}
	imported, err := r.worktree.Own(own.Key{}).ImportGrant(ctx, grant)
	if err != nil {
		return true, err
	}
	if decision := imported.Decision; decision.Outcome != policies.Allow {
		return true, errors.New(messages(slices.Concat(decision.Deny, decision.Ask)))
	}
	r.Heard(strings.TrimSpace(fmt.Sprintf("%s has signed request %s. %s", imported.Grant.Approver, grant.Request, messages(imported.Decision.Ask))))
	return true, nil
}
