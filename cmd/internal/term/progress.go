package term

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Progress is one line, redrawn in place, that says what is being waited for.
type Progress struct {
	stop, stopped chan struct{}

	mu     sync.Mutex
	stages map[string]string
}

// Progress starts the line. It draws nothing unless the stream is a terminal, nor for work that ends at once.
func (s *Stream) Progress() *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{}), stages: map[string]string{}}
	go func() {
		defer close(p.stopped)
		if file, ok := s.Writer.(*os.File); ok && s.Terminal {
			p.draw(file)
		}
	}()
	return p
}

// Set says what a piece of work is doing, or with "" that it has ended.
func (p *Progress) Set(work, stage string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stages[work] = stage; stage == "" {
		delete(p.stages, work)
	}
}

// Stop wipes the line.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
}

func (p *Progress) draw(terminal *os.File) {
	const wipe, quiet = "\r\x1b[K", 300 * time.Millisecond
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	start := time.Now()
	for frame, wait := 0, quiet; ; frame, wait = frame+1, 100*time.Millisecond {
		select {
		case <-p.stop:
			if frame > 0 {
				fmt.Fprint(terminal, wipe)
			}
			return
		case <-time.After(wait):
		}
		line := []rune(fmt.Sprintf("%c %s  %s", spinner[frame%len(spinner)], time.Since(start).Truncate(time.Second), p.text()))
		// A line that wraps cannot be redrawn.
		if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 2 && len(line) >= width {
			line = append(line[:width-2], '…')
		}
		fmt.Fprint(terminal, wipe, string(line))
	}
}

func (p *Progress) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var parts []string
	for _, work := range slices.Sorted(maps.Keys(p.stages)) {
		parts = append(parts, work+": "+p.stages[work])
	}
	return Printable(strings.Join(parts, " · "))
}
