//go:build unix

package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/cmd/internal/telemetry"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// watchEvery is how often a server looks whether it is still wanted.
	watchEvery = 250 * time.Millisecond
	// signEvery is how often a server shows a waiting hook that it is at work.
	signEvery = 250 * time.Millisecond
	// spareWorkers is how many goroutines stay after a rush of hooks.
	spareWorkers = 2
	// gcPercent halves the share of calls that meet a collection, for about 10 MB.
	gcPercent = 200
	// largePayload leaves enough garbage to be worth handing back at once.
	largePayload = 1 << 20
)

// server holds nothing that an answer depends on, so it can be killed at any moment.
type server struct {
	worktree *engine.Worktree
	socket   string
	// anchors are the files without which the server leaves, as they were when it started.
	anchors map[string]os.FileInfo
	// lastUsed is in Unix nanoseconds.
	lastUsed atomic.Int64
	// stuck is set once some work has outlived its hook.
	stuck atomic.Bool

	workers sync.WaitGroup
	waiting atomic.Int32
}

// Serve answers the hooks of the worktree at root, on the socket that uah-hook
// handed down. It returns once it has been idle for that long, or its worktree,
// its program or its socket is gone.
func Serve(ctx context.Context, root, socket string, idle time.Duration) error {
	inherited := os.NewFile(wire.ListenerFD, socket)
	listener, err := net.FileListener(inherited)
	if err != nil {
		return fmt.Errorf("only uah-hook starts a server: %w", err)
	}
	inherited.Close()
	s := &server{socket: socket, anchors: map[string]os.FileInfo{}}
	program, err := os.Executable()
	for _, file := range []string{socket, program, root} {
		if info, missing := os.Stat(file); missing == nil {
			s.anchors[file] = info
		} else {
			err = errors.Join(err, missing)
		}
	}
	if err == nil {
		s.worktree, err = engine.Open(root)
	}
	if err != nil {
		s.retire(listener)
		return err
	}
	defer s.worktree.Close()

	go s.worktree.KeepPoliciesFresh(ctx)
	go telemetry.KeepExporting(ctx, root)
	s.lastUsed.Store(time.Now().UnixNano())
	go func() {
		s.waitUntilUnwanted(ctx, idle)
		s.retire(listener)
		time.Sleep(runtimes.Deadline) // by then no hook is waiting for a worker that is still busy
		os.Exit(0)
	}()
	debug.SetGCPercent(gcPercent)
	policies.Warm("tool")
	s.addWorker(context.WithoutCancel(ctx), listener)
	s.workers.Wait()
	return nil
}

// addWorker starts a goroutine that answers one hook after another. A new one for
// each hook would spend much of its time growing a stack deep enough for Rego.
func (s *server) addWorker(ctx context.Context, listener net.Listener) {
	s.waiting.Add(1)
	s.workers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return // whoever is still waiting gets an answer from "uah hook"
			}
			if s.waiting.Add(-1) == 0 {
				s.addWorker(ctx, listener)
			}
			s.serve(ctx, conn)
			if s.waiting.Load() >= spareWorkers {
				return
			}
			s.waiting.Add(1)
		}
	})
}

func (s *server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	s.lastUsed.Store(time.Now().UnixNano())
	_ = conn.SetReadDeadline(time.Now().Add(wire.Patience))
	request, err := wire.ReceiveRequest(conn)
	if err != nil {
		return
	}
	// A hook that has left gets its answer elsewhere, or needs none, so nothing may be recorded for it here.
	ctx, hookLeft := context.WithCancel(ctx)
	defer hookLeft()
	if time.Since(request.Began) > signEvery && wire.KeepWaiting(conn) != nil {
		return
	}
	var writing sync.Mutex
	signs := time.AfterFunc(signEvery, func() {
		for ctx.Err() == nil {
			writing.Lock()
			err := wire.KeepWaiting(conn)
			if writing.Unlock(); err != nil {
				hookLeft()
			}
			time.Sleep(signEvery)
		}
	})
	defer signs.Stop()
	// Work that cannot be stopped ends with the process, and the next hook starts another.
	stuck := time.AfterFunc(time.Until(request.Began.Add(runtimes.Deadline)), func() { s.stuck.Store(true) })
	defer stuck.Stop()
	answerInTime(ctx, request, s.worktree, func(response wire.Response) {
		writing.Lock()
		defer writing.Unlock()
		if ctx.Err() == nil {
			_ = response.Send(conn) // the hook tries again by itself
		}
	})
	if len(request.Payload) > largePayload {
		debug.FreeOSMemory()
	}
}

func (s *server) waitUntilUnwanted(ctx context.Context, idle time.Duration) {
	for tick := time.Tick(watchEvery); time.Since(time.Unix(0, s.lastUsed.Load())) < idle && !s.stuck.Load(); {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for file := range s.anchors {
			if !s.holds(file) {
				return
			}
		}
	}
}

// holds compares times as well, because a new file may get a removed one's inode.
func (s *server) holds(file string) bool {
	was := s.anchors[file]
	is, err := os.Stat(file)
	return err == nil && was != nil && os.SameFile(is, was) && (is.IsDir() || is.ModTime().Equal(was.ModTime()))
}

// retire removes the socket, unless it is a successor's by now.
func (s *server) retire(listener net.Listener) {
	if unlock, err := wire.Lock(s.socket); err == nil {
		defer unlock()
		if s.holds(s.socket) {
			_ = os.Remove(s.socket) // the next hook would replace it anyway
		}
	}
	listener.Close()
}
