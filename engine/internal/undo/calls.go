package undo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/cue"
)

const (
	// longestCall is how long a call is taken to run if no result is ever reported. Runtimes end a command by then.
	longestCall = 10 * time.Minute
	// longestWait is how long a result is waited for once the session has gone on to other calls.
	longestWait = time.Hour
	// maxOpen bounds the results that one session is waited for.
	maxOpen = 16
)

// calls is the file of that name, in JSON.
type calls struct {
	Version int         `json:"version"`
	Open    []*openCall `json:"open,omitempty"`
	// Edited holds what edits have left at each path since the last scan, so that no open script is blamed for it.
	Edited map[Path]Version `json:"edited,omitempty"`
	// Undone holds the places that an undo has set about changing since the last scan, for the same reason.
	Undone []Place `json:"undone,omitempty"`
	// LastLimits and LastHide are the last call's, for the work that is done with no profile at hand.
	LastLimits cue.Undo `json:"limits"`
	LastHide   []string `json:"hide,omitempty"`
	// Used is about how many bytes the store holds, and Pruned when that was last counted.
	Used   int64     `json:"used"`
	Pruned time.Time `json:"pruned,omitzero"`
}

// openCall is a call whose result has not been reported.
type openCall struct {
	Point
	Reach Reach `json:"reach"`
	// Seen holds an edit's paths as they were last seen.
	Seen map[Path]Version `json:"seen,omitempty"`
	// Passed is true once its session has gone on. It has then probably ended, but it may be running beside the others.
	Passed bool `json:"passed,omitempty"`
	// Logged is true once a change has been put down to it.
	Logged bool `json:"logged,omitempty"`
	// Undoes is true for a call that runs "uah undo".
	Undoes bool `json:"undoes,omitempty"`
}

// savedCalls is what this process last wrote to a calls file. A server usually
// finds the same text there at the next call, and need not decode it.
type savedCalls struct {
	text  []byte
	state *calls
}

var lastSaved atomic.Pointer[savedCalls]

func (c *calls) clone() *calls {
	copied := *c
	copied.Edited, copied.Undone, copied.Open = maps.Clone(c.Edited), slices.Clone(c.Undone), nil
	for _, call := range c.Open {
		call := *call
		call.Seen = maps.Clone(call.Seen)
		copied.Open = append(copied.Open, &call)
	}
	return &copied
}

// loadCalls starts afresh if the file is missing or a power cut has spoilt it.
func (s Store) loadCalls() (*calls, error) {
	text := s.load(callsFile)
	if saved := lastSaved.Load(); saved != nil && bytes.Equal(saved.text, text) {
		return saved.state.clone(), nil
	}
	state := &calls{}
	if json.Unmarshal(text, state) != nil {
		state = &calls{}
	}
	if state.Version > formatVersion {
		return nil, fmt.Errorf("%s has format version %d, and this uah knows version %d: upgrade uah", s.path(callsFile), state.Version, formatVersion)
	}
	return state, nil
}

// update is one turn with the store's lock.
type update struct {
	Store
	*calls
}

// update runs work under the lock, and then saves the open calls. A store that has no limits uses the last call's.
func (s Store) update(ctx context.Context, work func(update) error) error {
	return s.locked(ctx, func() error {
		state, err := s.loadCalls()
		if err != nil {
			return err
		}
		if s.Limits == (cue.Undo{}) {
			s.Limits, s.Hide = cmp.Or(state.LastLimits, defaultLimits), state.LastHide
		}
		state.Version, state.LastLimits, state.LastHide = formatVersion, s.Limits, s.Hide
		u := update{s, state}
		if err := work(u); err != nil {
			return err
		}
		u.forgetOld()
		return u.saveCalls()
	})
}

func (u update) saveCalls() error {
	text, err := json.Marshal(u.calls)
	if err != nil {
		return err
	}
	lastSaved.Store(&savedCalls{text, u.clone()})
	return u.replace(callsFile, text)
}

func (u update) forgetOld() {
	count := map[Session]int{}
	for _, call := range slices.Backward(slices.Clone(u.Open)) {
		if count[call.Session]++; call.Passed && (count[call.Session] > maxOpen || u.clock().Sub(call.Time) > longestWait) {
			u.close(call)
		}
	}
	if !slices.ContainsFunc(u.Open, func(call *openCall) bool { return call.Reach != Edit }) {
		u.Edited, u.Undone = nil, nil
	}
}

func (c *calls) close(call *openCall) {
	c.Open = slices.DeleteFunc(c.Open, func(other *openCall) bool { return other == call })
}

// find returns the open call that a report is about. A result may come with another
// working folder than its call had, so the journal's request does not match them.
func (c *calls) find(reported Call) *openCall {
	for _, call := range slices.Backward(c.Open) {
		same := call.Tool == reported.Tool && call.Summary == reported.Summary
		if call.RuntimeID != "" && reported.RuntimeID != "" {
			same = call.RuntimeID == reported.RuntimeID
		}
		if same && call.Session == reported.Session {
			return call
		}
	}
	return nil
}

// running returns the session's calls that are taken to be running still.
func (c *calls) running(session Session) []*openCall {
	return slices.DeleteFunc(slices.Clone(c.Open), func(call *openCall) bool { return call.Passed || call.Session != session })
}
