package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/universal-agent-harness/uah/cmd/internal/telemetry"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func init() {
	register("trace", forTeams, "Export the journal as OpenTelemetry traces and logs.", &traceCmd{})
}

type traceCmd struct {
	Export    traceExportCmd    `cmd:"" help:"Write spans and decisions as JSON lines, or send those that are new to a collector."`
	Heartbeat traceHeartbeatCmd `cmd:"" help:"Tell a collector how each worktree is governed now, and whether its hooks are heard."`
}

type traceExportCmd struct {
	Format   string `enum:"jsonl,json,otlp" default:"jsonl" help:"jsonl (or json) writes one record a line. otlp sends them."`
	Output   string `short:"o" placeholder:"FILE" help:"Write the lines to FILE."`
	After    int64  `placeholder:"EVENT" help:"Write only the lines of later events."`
	Endpoint string `placeholder:"URL" help:"The collector's base URL, in place of OTEL_EXPORTER_OTLP_ENDPOINT."`
	All      bool   `help:"Send what the collector has had before too."`
}

func (traceExportCmd) Help() string {
	return "Examples:\n\n  uah trace export\n  uah trace export --format otlp --endpoint http://localhost:4318"
}

func (c traceExportCmd) Run(in *invocation) error {
	sends := c.Format == "otlp" || c.Endpoint != ""
	if sends && (c.Output != "" || c.After != 0) {
		return errors.New("--output and --after are for JSON lines: a collector gets what it has not had")
	}
	j, err := in.existingJournal()
	switch {
	case err != nil:
		return err
	case sends:
		return c.send(in)
	case c.Output == "":
		return c.write(in, j, in.out)
	}
	file, err := os.Create(c.Output)
	if err != nil {
		return err
	}
	return errors.Join(c.write(in, j, file), file.Close())
}

func (c traceExportCmd) write(in *invocation, j *journal.Journal, to io.Writer) error {
	buffer := bufio.NewWriter(to)
	encoder := json.NewEncoder(buffer)
	tracer := telemetry.Tracer{Journal: j.Reader}
	err := tracer.Walk(in.ctx, c.After, func(_ int64, records []telemetry.Record) error {
		for _, record := range records {
			if err := encoder.Encode(record); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, buffer.Flush())
}

func (c traceExportCmd) send(in *invocation) error {
	export := telemetry.Export{Worktree: in.opened, Endpoints: telemetry.EndpointsOf(in.opened, c.Endpoint), All: c.All}
	all, err := export.Run(in.ctx)
	next := "run this again. It goes on where the collector stopped"
	for _, sent := range all {
		if sent.Dropped > 0 {
			next = "once the collector would take what it refused, run this again with --all"
			in.out.Printf("%s was offered everything through event %d: it took %d records, and refused %d.\n", sent.Collector, sent.Cursor, sent.Records, sent.Dropped)
		} else {
			in.out.Printf("%s has everything through event %d: %d records were sent now.\n", sent.Collector, sent.Cursor, sent.Records)
		}
		if sent.Rejected > 0 {
			in.err.Printf("uah: it rejected %d of them: %s\n", sent.Rejected, sent.Why)
		} else if sent.Why != "" {
			in.err.Printf("uah: it warns: %s\n", sent.Why)
		}
	}
	if err != nil && all != nil {
		return errors.Join(err, errors.New("next: "+next))
	}
	return err
}
