package confine

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

type denials struct {
	lock sync.Mutex
	list []Denial
}

// add gives each kind its own share, so that a flood of refused writes cannot bury a refused read.
func (d *denials) add(kind Kind, target string) {
	const kinds = 5
	d.lock.Lock()
	defer d.lock.Unlock()
	alike := 0
	for i, known := range d.list {
		if known.Kind != kind {
			continue
		}
		if known.Target == target {
			d.list[i].Count++
			return
		}
		alike++
	}
	if alike < MaxDenials/kinds {
		d.list = append(d.list, Denial{kind, target, 1})
	}
}

func (d *denials) all() []Denial {
	d.lock.Lock()
	defer d.lock.Unlock()
	return slices.Clone(d.list)
}

// refuse notes a denial, and returns the answer for it.
func (s *supervisor) refuse(kind Kind, target string) error {
	s.denials.add(kind, target)
	if kind == DeniedWrite && slices.ContainsFunc(s.absent, func(absent string) bool { return within(absent, target) }) {
		s.watch.doubt()
	}
	if kind == DeniedSignal {
		return unix.EPERM
	}
	return unix.EACCES
}
