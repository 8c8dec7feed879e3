package bundle

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// maxWritten bounds the paths that are remembered. A file past it counts as one that no call wrote.
const maxWritten = 200_000

// Watched is what hooks saw of the work.
type Watched struct {
	// Calls counts the agents' calls, without the probes of "uah doctor".
	Calls int

	written map[string]bool
	// producers tells of each worker who handed in work whether any call was seen while it did that work.
	producers      map[string]bool
	callsSinceStep int
}

// takeCall notes a call, and the paths that it writes if it could go ahead.
func (w *Watched) takeCall(call callGist) {
	if call.probe {
		return
	}
	w.Calls++
	w.callsSinceStep++
	if !call.mayRun() {
		return
	}
	gjson.Get(call.input, "effects.writes").ForEach(func(_, written gjson.Result) bool {
		if len(w.written) < maxWritten && len(written.Str) < 4096 {
			// The clone lets go of the event's text.
			w.written[strings.Clone(path.Clean(written.Str))] = true
		}
		return true
	})
}

// takeStep gives the calls since the last step to the worker who takes this one, if that was a time of producing.
func (w *Watched) takeStep(step journal.Step) {
	if step.From == "implement" || step.From == "correction" {
		_, known := w.producers[step.Worker]
		handsIn := step.Action == journal.ActionAdvance
		if w.callsSinceStep > 0 || handsIn && !known {
			w.producers[step.Worker] = w.callsSinceStep > 0
		}
	}
	w.callsSinceStep = 0
}

// Wrote reports whether some call named the file, or a folder that holds it, as one that it changes.
func (w *Watched) Wrote(file string) bool {
	for ; !w.written[file]; file = path.Dir(file) {
		if file == path.Dir(file) {
			return false
		}
	}
	return true
}

// UnseenProducers names the workers who handed in work of which no hook saw a call.
func (w *Watched) UnseenProducers() []string {
	names := []string{}
	for name, seen := range w.producers {
		if !seen {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
