package page

import (
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/internal/report"
)

// The timeline has a lane for each worker and a column for each stay. It wraps
// into bands as text does, so that it fits a sheet of paper however long it is.
const (
	width       = 920
	labelWidth  = 104
	minColumns  = 6
	maxColumns  = 9
	gap         = 14
	laneHeight  = 58
	boxHeight   = 40
	maxNameSize = 13
	colours     = 5
)

type drawing struct {
	Width int
	Bands []band
}

type band struct {
	Height int
	Lanes  []lane
	Boxes  []box
	// Links are the SVG paths from each box to the next.
	Links []string
}

type lane struct {
	Name, Label string
	// Y is its middle.
	Y, Colour int
}

// box has its middle at X and Y.
type box struct {
	report.Stay
	X, Y, Left, Top, Width, Height, Colour int
}

func draw(stays []report.Stay) drawing {
	d := drawing{Width: width}
	if len(stays) == 0 {
		return d
	}
	var workers []string
	for _, stay := range stays {
		if !slices.Contains(workers, stay.Worker) {
			workers = append(workers, stay.Worker)
		}
	}
	bands := (len(stays) + maxColumns - 1) / maxColumns
	columns := (len(stays) + bands - 1) / bands
	for part := range slices.Chunk(stays, columns) {
		d.Bands = append(d.Bands, drawBand(part, workers, (width-labelWidth)/max(columns, minColumns), len(d.Bands) > 0, len(d.Bands) < bands-1))
	}
	return d
}

func drawBand(stays []report.Stay, workers []string, column int, continued, continues bool) band {
	var b band
	for colour, name := range workers {
		if slices.ContainsFunc(stays, func(s report.Stay) bool { return s.Worker == name }) {
			b.Lanes = append(b.Lanes, lane{name, label(name), b.Height + laneHeight/2, colour % colours})
			b.Height += laneHeight
		}
	}
	for i, stay := range stays {
		l := b.Lanes[slices.IndexFunc(b.Lanes, func(l lane) bool { return l.Name == stay.Worker })]
		left := labelWidth + i*column
		at := box{stay, left + (column-gap)/2, l.Y, left, l.Y - boxHeight/2, column - gap, boxHeight, l.Colour}
		if i > 0 {
			b.Links = append(b.Links, fmt.Sprintf("M%d %dh%dV%dh%d", left-gap, b.Boxes[i-1].Y, gap/2, at.Y, gap/2))
		} else if continued {
			b.Links = append(b.Links, fmt.Sprintf("M%d %dh%d", left-gap, at.Y, gap))
		}
		if i == len(stays)-1 && continues {
			b.Links = append(b.Links, fmt.Sprintf("M%d %dh%d", left+at.Width, at.Y, gap))
		}
		b.Boxes = append(b.Boxes, at)
	}
	return b
}

func label(name string) string {
	if letters := []rune(name); len(letters) > maxNameSize {
		return string(letters[:maxNameSize-1]) + "…"
	}
	return name
}
