//go:build !linux

package plan

// watcher hears nothing here, so an index looks at each folder's time.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) add(_, _ string) {}

func (*watcher) drain() (changed []string, complete bool) { return nil, false }

func (*watcher) close() {}
