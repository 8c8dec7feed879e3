package engine

import (
	"errors"
	"time"
)

func (w *Worktree) input(Call, *Rules, time.Time) (any, error) {
	return nil, errors.New("this build cannot read the effects of a call")
}
