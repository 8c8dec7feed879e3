package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/internal/provenance"
)

// The drawing's measures, in its own units.
const (
	chartLeft, chartWidth = 44.0, 880.0
	chartTop, chartHeight = 8.0, 130.0
	maxBars, maxLabels    = 36, 9
	maxBarWidth           = 64.0
)

// unit is a length of time that one bar stands for.
type unit struct {
	name, layout string
	start        func(time.Time) time.Time
	months, days int
}

func day(t time.Time) time.Time { return t.Truncate(24 * time.Hour) }

func monthOf(t time.Time, step int) time.Time {
	return time.Date(t.Year(), t.Month()-(t.Month()-1)%time.Month(step), 1, 0, 0, 0, 0, time.UTC)
}

var units = []unit{
	{"day", "2 Jan 2006", day, 0, 1},
	{"week", "2 Jan 2006", func(t time.Time) time.Time { return day(t).AddDate(0, 0, -(int(t.Weekday())+6)%7) }, 0, 7},
	{"month", "Jan 2006", func(t time.Time) time.Time { return monthOf(t, 1) }, 1, 0},
	{"quarter", "Jan 2006", func(t time.Time) time.Time { return monthOf(t, 3) }, 3, 0},
	{"year", "2006", func(t time.Time) time.Time { return monthOf(t, 12) }, 12, 0},
}

// period is the commits of one bar, newest first.
type period struct {
	Label   string
	Commits []*Commit
}

// periods picks the shortest unit that needs few enough bars, and returns them oldest first.
func periods(commits []Commit) (unitName string, list []period) {
	byTime := func(a, b Commit) int { return a.Time.Compare(b.Time) }
	first, last := slices.MinFunc(commits, byTime).Time, slices.MaxFunc(commits, byTime).Time
	var chosen unit
	var starts []time.Time
	for _, chosen = range units {
		starts = nil
		for t := chosen.start(first); !t.After(last) && len(starts) <= maxBars; t = t.AddDate(0, chosen.months, chosen.days) {
			starts = append(starts, t)
		}
		if len(starts) <= maxBars {
			break
		}
	}
	if len(starts) > maxBars {
		// A commit with a wrong clock must not stretch the axis, so only years that have commits are drawn.
		starts = nil
		for _, c := range commits {
			starts = append(starts, chosen.start(c.Time))
		}
		slices.SortFunc(starts, time.Time.Compare)
		starts = slices.CompactFunc(starts, time.Time.Equal)
	}
	list = make([]period, len(starts))
	for i, start := range starts {
		list[i].Label = start.Format(chosen.layout)
	}
	for i, c := range commits {
		at, _ := slices.BinarySearchFunc(starts, chosen.start(c.Time), time.Time.Compare)
		list[at].Commits = append(list[at].Commits, &commits[i])
	}
	return chosen.name, list
}

// series is one colour of a chart.
type series struct {
	Class, Name string
	holds       func(*Commit) bool
}

var originSeries = []series{
	{"agent", "agent: a verified record", func(c *Commit) bool { return c.Origin == provenance.Agent }},
	{"declared", "declared: only a trailer", func(c *Commit) bool { return c.Origin == provenance.Declared }},
	{"unknown", "unknown", func(c *Commit) bool { return !c.ByAgent() }},
}

var coverageSeries = []series{
	{"good", "passed, by a bundle", func(c *Commit) bool { return c.Gates == Gates{"pass", "bundle"} }},
	{"recorded", "passed, by a record", func(c *Commit) bool { return c.Gates == Gates{"pass", "record"} }},
	{"bad", "did not pass", func(c *Commit) bool { return c.Gates.Source != "" && c.Gates.Verdict != "pass" }},
	{"unknown", "no evidence", func(c *Commit) bool { return c.Gates.Source == "" }},
}

type chart struct {
	ID, Title string
	Series    []series
	Bars      []bar
}

type bar struct {
	Middle  string
	Commits int
	// Label is empty under most bars of a long chart.
	Label string
	Parts []barPart
}

type barPart struct{ Class, Title, X, Y, Width, Height string }

// draw stacks each period's shares from the bottom up.
func draw(id, title string, all []series, list []period) chart {
	c := chart{ID: id, Title: title, Series: all}
	number := func(n float64) string { return fmt.Sprintf("%.1f", n) }
	slot := chartWidth / float64(len(list))
	width, every := min(slot*0.8, maxBarWidth), (len(list)+maxLabels-1)/maxLabels
	for i, p := range list {
		middle, top := chartLeft+slot*(float64(i)+0.5), chartTop+chartHeight
		b := bar{Middle: number(middle), Commits: len(p.Commits)}
		if i%every == 0 {
			b.Label = p.Label
		}
		for _, s := range all {
			n := 0
			for _, commit := range p.Commits {
				if s.holds(commit) {
					n++
				}
			}
			if n == 0 {
				continue
			}
			height := chartHeight * float64(n) / float64(len(p.Commits))
			top -= height
			title := fmt.Sprintf("%s: %d of %d, %s", p.Label, n, len(p.Commits), s.Name)
			b.Parts = append(b.Parts, barPart{s.Class, title, number(middle - width/2), number(top), number(width), number(height)})
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}
