package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// planWidth is where a row of a plan's paths wraps.
const planWidth = 90

// Plan is what a command may do.
type Plan struct {
	Versioned
	launch.Plan
	// Root shortens the paths in the text.
	Root string `json:"-"`
}

// Print gives the tier, then a row for each thing that the plan gives or takes.
func (p Plan) Print(out *Stream) {
	if p.Why != "" {
		out.Printf("tier %s: %s\n", Notice.Of(p.Tier), p.Why)
		return
	}
	out.Printf("tier %s, plan %.12s\n\n", Good.Of(p.Tier), p.Digest)
	network := map[string]string{launch.Open: "open", launch.Closed: "none", launch.Proxied: "only " + strings.Join(p.Hosts, ", ")}[p.Network]
	p.row(out, "writes", slices.DeleteFunc(slices.Concat(p.Write, p.Make), func(path string) bool { return slices.Contains(p.ReadOnly, path) }))
	p.row(out, "read-only", p.ReadOnly)
	if len(p.Absent) > 0 {
		p.row(out, "cannot create", []string{fmt.Sprintf("%d protected names, which --format json lists", len(p.Absent))})
	}
	p.row(out, "hidden", append(p.Hide, p.Empty...))
	p.row(out, "but readable", p.Read)
	p.row(out, "sockets", p.Sockets)
	p.row(out, "scrubbed", p.Scrub)
	p.row(out, "network", []string{network})
	p.row(out, "served apart", p.Serve)
}

func (p Plan) row(out *Stream, label string, values []string) {
	var line string
	for i, value := range values {
		line += paths.ShortenHome(paths.Shorten(value, p.Root, ""))
		if i < len(values)-1 {
			line += ", "
		}
		if i == len(values)-1 || len(line) > planWidth {
			out.Printf("  %-16s %s\n", Faint.Of(label), strings.TrimSpace(line))
			label, line = "", ""
		}
	}
}
