package term

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine"
)

const (
	shownSessions = 20
	// shortestID is how much of a session's id a list shows, unless that would fit another too.
	shortestID = 8
	dayAndTime = "Jan _2 15:04"
)

// Sessions is the result of "uah session list", the latest first.
type Sessions struct {
	Versioned
	Sessions []engine.SessionOverview `json:"sessions"`
	All      bool                     `json:"-"`
}

// Print gives a line for each session.
func (v Sessions) Print(out *Stream) {
	if len(v.Sessions) == 0 {
		out.Printf("No session is recorded here.\n")
		return
	}
	shown := first(v.Sessions, shownSessions, v.All)
	ids, width := make([]string, len(shown)), len("SESSION")
	for i, session := range shown {
		ids[i] = v.shortID(session.ID)
		width = max(width, len([]rune(Printable(ids[i]))))
	}
	row := fmt.Sprintf("%%-%ds  %%-9s %%-12s  %%7s  %%6v  %%5v  %%7v  %%s\n", width)
	out.Printf("%s", Lines(strings.TrimRight(fmt.Sprintf(row, "SESSION", "AGENT", "LAST SEEN", "LASTED", "CALLS", "ASKED", "REFUSED", "SPEND"), " ")))
	for i, session := range shown {
		out.Printf(row, Strong.Of(Printable(ids[i])), clip(session.Runtime, 9, false), session.Last.Local().Format(dayAndTime), lasted(session),
			session.Calls, session.Asked, session.Refused, spendOf(session.Spend, "-"))
	}
	if more := len(v.Sessions) - len(shown); more > 0 {
		out.Printf("and %d earlier ones: uah session list --all\n", more)
	}
	out.Printf("To see what the latest did: uah session show\n")
}

// shortID returns a start of the id that fits no other session.
func (v Sessions) shortID(id string) string {
	runes := []rune(id)
	for length := shortestID; length < len(runes); length += 4 {
		start := string(runes[:length])
		if !slices.ContainsFunc(v.Sessions, func(other engine.SessionOverview) bool { return other.ID != id && strings.HasPrefix(other.ID, start) }) {
			return start
		}
	}
	return id
}

func lasted(session engine.SessionOverview) string {
	switch length := session.Last.Sub(session.Began); {
	case length < time.Minute:
		return fmt.Sprintf("%ds", int(length.Seconds()))
	case length < time.Hour:
		return fmt.Sprintf("%dm", int(length.Minutes()))
	default:
		return fmt.Sprintf("%dh%02dm", int(length.Hours()), int(length.Minutes())%60)
	}
}

// spendOf gives only what the runtime has reported.
func spendOf(spend engine.Spend, otherwise string) string {
	var parts []string
	if spend.Tokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", spend.Tokens))
	}
	if spend.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", spend.CostUSD))
	}
	if parts == nil {
		return otherwise
	}
	return strings.Join(parts, ", ")
}
