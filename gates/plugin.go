package gates

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/sandbox"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// A plugin has pluginTime, and a second more for every bytesPerSecond that it is given.
const (
	pluginTime     = 30 * time.Second
	bytesPerSecond = 1 << 20
)

func (a *attempt) callPlugin(ctx context.Context, files []inputs.Input) (sdk.Report, error) {
	for _, file := range files {
		a.facts.Files[file.Role]++
	}
	served, err := inputs.Serve(a.source.Root, files)
	if err != nil {
		return sdk.Report{}, gateErrorf("unreadable-file", "%v", err)
	}
	module := a.modules.get(a.gate.Gate)
	code, err := module.Code()
	if err != nil {
		return sdk.Report{}, err
	}
	a.out.SHA256 = code.SHA256
	if a.gate.descriptor().Given != checks.Sources {
		return a.call(ctx, module, served, nil)
	}
	shards := inputs.Shard(served, runtime.GOMAXPROCS(0))
	reports := make([]sdk.Report, len(shards))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, shard := range shards {
		group.Go(func() error {
			files, parts, err := a.source.Join(shard)
			if err == nil {
				reports[i], err = a.call(ctx, module, files, parts)
			}
			return err
		})
	}
	err = group.Wait()
	return a.joinScans(reports), err
}

func (a *attempt) call(ctx context.Context, module *sandbox.Module, files []inputs.Served, parts []sandbox.File) (sdk.Report, error) {
	request := sdk.Request{Version: sdk.Version, Plugin: a.gate.Plugin, Gate: a.gate.name, Dir: a.gate.Dir, Files: []sdk.File{}}
	if builtin(a.gate.Plugin) {
		request.Root = a.source.Root
	}
	job := sandbox.Job{Parts: parts}
	var size int64
	for _, file := range files {
		request.Files, job.Files, size = append(request.Files, file.Told), append(job.Files, file.Found), size+file.Told.Size
	}
	job.Timeout = pluginTime + time.Duration(size/bytesPerSecond)*time.Second
	// A gate's timeout is its command's, if it has one: half a second for the tests leaves the plugin its own time.
	if limit := a.gate.Timeout.Duration; limit > 0 && (len(a.gate.Command) == 0 || !builtin(a.gate.Plugin) && limit < job.Timeout) {
		job.Timeout = limit
	}
	var err error
	if request.Config, err = json.Marshal(a.gate.Config); err != nil {
		return sdk.Report{}, err
	}
	if job.Stdin, err = json.Marshal(request); err != nil {
		return sdk.Report{}, err
	}
	out, err := module.Run(ctx, job)
	if err != nil {
		return sdk.Report{}, gateErrorf("plugin-failed", "%s %v", a.gate.Plugin, err)
	}
	report, err := parseReport(out)
	if err != nil {
		return sdk.Report{}, gateErrorf("plugin-failed", "%s %v", a.gate.Plugin, err)
	}
	return report, nil
}

// parseReport is strict, because a report with "findigns" would otherwise be a clean one.
func parseReport(out []byte) (sdk.Report, error) {
	var report sdk.Report
	decoder := json.NewDecoder(bytes.NewReader(out))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&report)
	switch {
	case report.Version > sdk.Version:
		return sdk.Report{}, fmt.Errorf("speaks protocol version %d, and this uah knows version %d", report.Version, sdk.Version)
	case errors.Is(err, io.EOF):
		return sdk.Report{}, errors.New("printed no report")
	case err != nil:
		return sdk.Report{}, fmt.Errorf("printed something that is not a report: %w", err)
	case len(bytes.TrimSpace(out[decoder.InputOffset():])) > 0:
		return sdk.Report{}, errors.New("printed more after its report; anything else belongs on standard error")
	case report.Version != sdk.Version:
		return sdk.Report{}, fmt.Errorf(`printed a report without "version": %d`, sdk.Version)
	}
	for i, finding := range report.Findings {
		report.Findings[i].Rule = cmp.Or(finding.Rule, "finding")
		report.Findings[i].Message = cmp.Or(finding.Message, report.Findings[i].Rule)
	}
	return report, nil
}

func compareFindings(a, b sdk.Finding) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}
