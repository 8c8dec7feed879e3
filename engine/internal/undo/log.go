package undo

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Session names one conversation of one runtime.
type Session struct {
	Runtime string `json:"runtime"`
	ID      string `json:"id"`
}

// Call is a tool call, or an undo, as the journal describes it.
type Call struct {
	Session Session `json:"session"`
	// RuntimeID is the runtime's own id for the call, and Request the journal's. Either may be empty.
	RuntimeID string `json:"runtime_id,omitempty"`
	Request   string `json:"request,omitempty"`
	Tool      string `json:"tool"`
	Summary   string `json:"summary"`
}

// Point is a call that changed something, and so a moment that undo can go back to.
type Point struct {
	// ID is what "uah undo" takes.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Call
	// Names are the paths that the call was seen to write, before it ran.
	Names []Path `json:"names,omitempty"`
	// Asked is true if a person had to allow the call. Without a result, they have probably not.
	Asked bool `json:"asked,omitempty"`
	// Undid is set for an undo: it is the point that it went back to, and Names are the paths that it was limited to.
	Undid string `json:"undid,omitempty"`

	// Reported is true once the call is known to have ended. Until then its changes may include somebody else's.
	Reported bool `json:"-"`
	// Changes hold each place as it was before the call and after it. [Store.Content] gives a version's bytes.
	Changes []Change `json:"-"`
}

// record is one line of a session's log.
type record struct {
	Version int `json:"version"`
	// Points were open when the changes were found, newest first.
	Points  []Point  `json:"points,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	// Doubtful changes count only if one of the points is later reported to have been running all along.
	Doubtful bool `json:"doubtful,omitempty"`
	// Rivals are the calls of other sessions that were open too.
	Rivals []string `json:"rivals,omitempty"`
	// Reported is the point that has ended.
	Reported string `json:"reported,omitempty"`
	// Ended is true once the session is over.
	Ended bool `json:"ended,omitempty"`
}

func (s Store) logFile(session Session) string {
	id := sha256.Sum256([]byte(session.Runtime + "\n" + session.ID))
	return s.path(sessionsDir, fmt.Sprintf("%x.jsonl", id[:12]))
}

func (s Store) log(session Session, r record) error {
	r.Version = formatVersion
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return appendTo(s.logFile(session), line)
}

// readLog skips a line that a kill cut short. Its changes were found again, since the listing is saved after the log.
func readLog(name string) (records []record, err error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		var r record
		if line, err = lines.ReadBytes('\n'); json.Unmarshal(line, &r) != nil {
			continue
		}
		if r.Version > formatVersion {
			return nil, fmt.Errorf("%s has format version %d, and this uah knows version %d: upgrade uah", name, r.Version, formatVersion)
		}
		records = append(records, r)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return records, err
}

// history is one session's changes, in the order in which they were found.
type history struct {
	points []*Point
	events []event
}

// event is a change, and the call that it is put down to.
type event struct {
	Change
	point  *Point
	rivals []string
}

// unconfirmed is true of a change that only happened after a call that has no result, and that did not name the place.
func (e event) unconfirmed() bool {
	return !e.point.Reported && e.point.Undid == "" && !e.point.names(e.Change)
}

func (s Store) history(session Session) (*history, error) {
	records, err := readLog(s.logFile(session))
	return fold(records), err
}

// histories returns every session's, the one that changed something last at the end.
func (s Store) histories() ([]*history, error) {
	logs, err := os.ReadDir(s.path(sessionsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []*history
	for _, log := range logs {
		records, err := readLog(s.path(sessionsDir, log.Name()))
		if err != nil {
			return nil, err
		}
		if h := fold(records); len(h.points) > 0 {
			all = append(all, h)
		}
	}
	slices.SortFunc(all, func(a, b *history) int { return a.points[len(a.points)-1].Time.Compare(b.points[len(b.points)-1].Time) })
	return all, nil
}

func fold(records []record) *history {
	reported := map[string]bool{}
	for _, r := range records {
		reported[r.Reported] = true
	}
	h, points := &history{}, map[string]*Point{}
	for _, r := range records {
		i := slices.IndexFunc(r.Points, func(p Point) bool { return !r.Doubtful || reported[p.ID] })
		if i < 0 || len(r.Changes) == 0 {
			continue
		}
		point := points[r.Points[i].ID]
		if point == nil {
			point = &r.Points[i]
			point.Reported, points[point.ID], h.points = reported[point.ID], point, append(h.points, point)
		}
		point.Changes = append(point.Changes, r.Changes...)
		for _, change := range r.Changes {
			h.events = append(h.events, event{change, point, r.Rivals})
		}
	}
	for _, point := range h.points {
		point.Changes = net(point.Changes)
	}
	slices.SortStableFunc(h.points, func(a, b *Point) int { return a.Time.Compare(b.Time) })
	return h
}

// net leaves one change for each place, from its first version to its last, sorted by place.
func net(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return a.Place.compare(b.Place) })
	var merged []Change
	for _, change := range changes {
		if last := len(merged) - 1; last >= 0 && merged[last].Place == change.Place {
			merged[last].After = change.After
		} else {
			merged = append(merged, change)
		}
	}
	return slices.DeleteFunc(merged, func(c Change) bool { return c.Before == c.After })
}

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Area, other.Area), cmp.Compare(p.Path, other.Path))
}

// byPlace groups the events that pass the test, keeping their order.
func (h *history) byPlace(passes func(event) bool) map[Place][]event {
	groups := map[Place][]event{}
	for _, e := range h.events {
		if passes(e) {
			groups[e.Place] = append(groups[e.Place], e)
		}
	}
	return groups
}

// rewind goes back from a version through the events of one place, and returns each version on the way.
// It cannot pass a change that somebody else made, because no event ends in the version that they left.
func rewind(from Version, events []event) []Version {
	versions := []Version{from}
	for _, e := range slices.Backward(events) {
		if e.After == versions[len(versions)-1] {
			versions = append(versions, e.Before)
		}
	}
	return versions
}

// Points lists a session's undo points, oldest first. It reads only what has been recorded, and takes no lock.
func (s Store) Points(session Session) ([]Point, error) {
	h, err := s.history(session)
	points := make([]Point, len(h.points))
	for i, point := range h.points {
		points[i] = *point
	}
	return points, err
}

// ChangedFiles returns what some points, taken together, did to each file and link, sorted by path.
// A file that ended as it began is left out.
func ChangedFiles(points ...Point) []Change {
	var changes []Change
	for _, point := range points {
		changes = append(changes, point.Changes...)
	}
	isFile := func(v Version) bool { return v.Kind == File || v.Kind == Link }
	return slices.DeleteFunc(net(changes), func(c Change) bool { return !isFile(c.Before) && !isFile(c.After) })
}

// Action is "added", "deleted" or "modified".
func (c Change) Action() string {
	switch {
	case c.Before.Kind == Absent:
		return "added"
	case c.After.Kind == Absent:
		return "deleted"
	}
	return "modified"
}
