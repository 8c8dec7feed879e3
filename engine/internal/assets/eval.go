package assets

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// evalDepth is how many results a run keeps for each task.
const evalDepth = 20

// Evaluate answers golden tasks, one JSON object a line, and writes the run that
// the retrieval gate scores. With abstain, it keeps only what a pack would offer.
// It returns the number of tasks.
func (l *Library) Evaluate(ctx context.Context, name string, golden []byte, abstain bool, run io.Writer) (tasks int, err error) {
	golden = sdk.Text(golden)
	out := json.NewEncoder(run)
	if err := out.Encode(map[string]any{"version": 1, "golden": fmt.Sprintf("sha256:%x", sha256.Sum256(golden))}); err != nil {
		return 0, err
	}
	for i, line := range strings.Split(string(golden), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		answer, err := l.answer(ctx, line, abstain)
		if err == nil {
			err = out.Encode(answer)
		}
		if err != nil {
			return 0, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		tasks++
	}
	if tasks == 0 {
		return 0, fmt.Errorf("%s has no tasks", name)
	}
	return tasks, nil
}

func (l *Library) answer(ctx context.Context, line string, abstain bool) (map[string]any, error) {
	var task struct {
		ID                               json.RawMessage
		Query, Kind, Capability, Runtime string
	}
	if err := json.Unmarshal([]byte(line), &task); err != nil {
		return nil, err
	}
	if task.ID == nil || task.Query == "" {
		return nil, fmt.Errorf("a task needs %q and %q", "id", "query")
	}
	start := time.Now()
	answer, err := l.Search(ctx, Query{Text: task.Query, Limit: evalDepth, Filter: Filter{Kind: task.Kind, Capability: task.Capability, Runtime: task.Runtime}})
	if err != nil {
		return nil, err
	}
	if answer.Fallback != "" {
		return nil, fmt.Errorf("this run would not measure the configured pipeline: %s", answer.Fallback)
	}
	if abstain {
		answer.Results = l.confident(answer.Results, evalDepth)
	}
	ranked := []string{}
	for _, result := range answer.Results {
		ranked = append(ranked, result.ID)
	}
	return map[string]any{"id": task.ID, "ranked": ranked, "latency_ms": float64(time.Since(start).Microseconds()) / 1000}, nil
}
