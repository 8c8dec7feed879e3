package sandbox

import "context"

// Ready waits until the module has compiled.
func (m *Module) Ready(ctx context.Context) error {
	p := m.live()
	select {
	case <-p.loaded:
		return nil
	case <-p.alive.Done():
		return context.Cause(p.alive)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
