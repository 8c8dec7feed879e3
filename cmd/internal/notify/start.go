// Package notify tells a person of waiting approvals, level 4 refusals and unverified stops.
//
// The process that journals such an event only starts a sender, "uah notify send", and never waits for it.
package notify

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/process"
)

const (
	// sendersPerSecond keeps a flood of refusals from becoming a flood of processes. Later events share a sender.
	sendersPerSecond = 4
	// eventsPerSender keeps a sender's command line short enough for any system.
	eventsPerSender = 2000
)

// Starter starts senders for one process. Its zero value is ready.
type Starter struct {
	mu sync.Mutex
	// started counts the senders of the present second, and pending holds what waits for the next, by worktree.
	started int
	pending map[string][]int64
}

// Heard takes the events that a worktree's journal has just committed.
func (s *Starter) Heard(root string, events []int64) {
	if !mayHaveDestination() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.started == 0 {
		s.pending = map[string][]int64{}
		time.AfterFunc(time.Second, s.Flush)
	}
	if s.started++; s.started > sendersPerSecond {
		s.pending[root] = append(s.pending[root], events...)
		return
	}
	startSender(root, events)
}

// Flush starts senders for whatever is pending. A process calls it before it ends.
func (s *Starter) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for root, events := range s.pending {
		for some := range slices.Chunk(events, eventsPerSender) {
			startSender(root, some)
		}
	}
	s.started, s.pending = 0, nil
}

// mayHaveDestination spares a user who has none from any sender. It looks into three folders, and reads no rule.
func mayHaveDestination() bool {
	dir, _ := paths.UserConfig()
	entries, _ := os.ReadDir(dir) // a missing folder holds none
	isSettings := func(entry os.DirEntry) bool { return strings.HasPrefix(strings.ToLower(entry.Name()), paths.Settings) }
	_, noFloor := os.Stat(paths.System())
	return slices.ContainsFunc(entries, isSettings) || noFloor == nil || consent.Any(agreements.Notify)
}

// startSender gives it none of this process's streams, since a runtime waits for whoever holds one.
func startSender(root string, events []int64) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	args := []string{"notify", "send"}
	for _, seq := range events {
		args = append(args, strconv.FormatInt(seq, 10))
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.SysProcAttr = root, process.OwnGroup()
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
