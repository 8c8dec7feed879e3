package supervise

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	socketName = "channel"
	// One launch in sweepEvery removes the folders of supervisors that were killed, once they are folderLife old.
	sweepEvery = 256
	folderLife = 7 * 24 * time.Hour
)

// launched is the line, or a program that is served apart from it.
type launched struct {
	*supervisor
	order launch.Order
	// folder holds the channel and the stand-ins. The command can read it, and no command can write it.
	folder  string
	env     []string
	channel io.Closer

	// caller is the launch that asked for this one, and callerEnv the environment that it asked in.
	caller    *launched
	callerEnv []string
}

func newFolder() string {
	folder, _ := paths.UserState(paths.Launches, strconv.FormatUint(rand.Uint64(), 36)) // with no home, there is no plan either
	return folder
}

// open makes the launch's folder and environment, and starts to answer its channel.
func (l *launched) open() error {
	order := l.order
	if order.Plan.Tier == string(confine.None) {
		l.env = launch.Environ(l.request.Env, nil, order.Set)
		return nil
	}
	set := slices.Concat(order.Set, []string{launch.ChannelVariable + "=" + filepath.Join(l.folder, socketName)})
	if order.Plan.Network == launch.Proxied {
		port, err := l.proxyPort()
		if err != nil {
			return fmt.Errorf("start the proxy: %w", err)
		}
		set = append(set, launch.ProxyVariables(port)...)
	}
	l.env = launch.Environ(l.request.Env, order.Plan.Scrub, set)
	if len(order.Plan.Serve) > 0 {
		served := filepath.Join(l.folder, launch.ServedFolder)
		path := served + string(filepath.ListSeparator) + launch.Getenv(l.env, "PATH")
		l.env = launch.Environ(l.env, nil, []string{launch.ServedVariable + "=" + served, "PATH=" + path})
	}
	err := os.MkdirAll(l.folder, 0o700)
	for folder, names := range map[string][]string{launch.ServedFolder: order.Plan.Serve, launch.HooksFolder: order.Hooks} {
		if err == nil && len(names) > 0 {
			err = makeStandIns(filepath.Join(l.folder, folder), names)
		}
	}
	if err == nil {
		l.channel, err = listen(l.folder, l.answer)
	}
	if err != nil {
		return fmt.Errorf("open the command's channel: %w", err)
	}
	return nil
}

// makeStandIns links each name to this program, which then knows by its name what to ask for.
func makeStandIns(dir string, names []string) error {
	self, err := os.Executable()
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	for _, name := range names {
		if err == nil {
			err = os.Symlink(self, filepath.Join(dir, name))
		}
	}
	return err
}

// kernelPlan adds the launch's own folder and channel to a plan.
func (l *launched) kernelPlan(plan *launch.Plan) confine.Plan {
	kernel := plan.ForKernel()
	kernel.Read = append(slices.Clone(kernel.Read), l.folder)
	kernel.Sockets = append(slices.Clone(kernel.Sockets), filepath.Join(l.folder, socketName))
	// In a session, scripts could use the sockets that a served program makes, such as ssh's for a shared connection.
	if l.caller == nil {
		kernel.Session = l.order.Root
	}
	return kernel
}

// close leaves background jobs with no channel. They then find each real program further down their PATH.
func (l *launched) close() {
	if l.channel == nil {
		return
	}
	l.channel.Close()
	if os.Remove(filepath.Join(l.folder, socketName)); os.Remove(l.folder) != nil {
		_ = os.RemoveAll(l.folder) // a later sweep tries again
	}
	if l.order.Temp != "" {
		_ = os.Remove(l.order.Temp) // it stays if the command left something there
	}
	if rand.N(sweepEvery) == 0 {
		sweep(filepath.Dir(l.folder))
	}
}

func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > folderLife {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
