// Package notice carries word, from the journal to the program that holds it, of each event that a person may want to hear of.
// It also holds the setting that says where such word goes.
package notice

import "sync/atomic"

// Destination is one entry of "notify". cue/schema/notify.cue explains each field.
type Destination struct {
	To        string   `json:"to"`
	Command   []string `json:"command,omitempty"`
	URL       string   `json:"url,omitempty"`
	Secret    string   `json:"secret,omitempty"`
	On        []string `json:"on"`
	PerMinute int      `json:"per_minute"`
}

// Listener is given a worktree's root, and the numbers of events that were just committed to its journal. It must not wait.
type Listener func(root string, events []int64)

var listener atomic.Pointer[Listener]

// Listen sets the process's one listener. A program that sets none, as one that imports the engine, tells nobody.
func Listen(l Listener) { listener.Store(&l) }

// Post passes events to the listener.
func Post(root string, events []int64) {
	if l := listener.Load(); l != nil && len(events) > 0 {
		(*l)(root, events)
	}
}
