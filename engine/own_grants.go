package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/internal/grants"
)

// ExportRequest returns a request as an approver on another machine will read it.
func (o ownWorktree) ExportRequest(ctx context.Context, id string) (grants.Request, error) {
	approvals, err := o.w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return grants.Request{}, err
	}
	return approvals.Export(ctx, o.w.rooms().home, id)
}

// ImportGrant takes a grant that was signed on another machine. Unless the decision allows, nothing is granted.
func (o ownWorktree) ImportGrant(ctx context.Context, grant grants.Grant) (approval.Imported, error) {
	return o.w.rooms().calls.Import(ctx, grant)
}
