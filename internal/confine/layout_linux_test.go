package confine

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

// tree makes these folders in a new one, and returns a function for paths in it.
func tree(t *testing.T, folders ...string) func(...string) []string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	in := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(root, name))
		}
		return paths
	}
	for _, folder := range in(folders...) {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

func TestTheLongestPathDecides(t *testing.T) {
	in := tree(t, "w/frozen/open", "w/frozen2", "w/secret/shown", "w/secret/frozen", "w/both", "w/granted", "keys/shown", "keys/cache")
	l, err := newLayout(Plan{
		Write:    in("w", "w/frozen/open", "w/both", "keys/cache", "absent"),
		ReadOnly: in("w/frozen", "w/both", "w/secret/frozen", "w/absent", "elsewhere"),
		Hide:     in("w/secret", "w/granted", "keys", "w/.env"),
		Read:     in("w/secret/shown", "w/granted", "keys/shown"),
	}, in("state")[0], Full)
	if err != nil {
		t.Fatal(err)
	}
	for want, names := range map[access][]string{
		writable: {"w", "w/new", "w/frozen2", "w/frozen/open/a", "w/secret/shown", "w/granted", "keys/cache/a", "w/.env"},
		readable: {".", "w2", "w/frozen/a", "w/both", "w/absent/a", "keys/shown/a", "absent"},
		hidden:   {"w/secret", "w/secret/a", "w/secret/frozen", "keys/a"},
	} {
		for _, path := range in(names...) {
			if got := l.access(path); got != want {
				t.Errorf("%s has access %d, want %d", path, got, want)
			}
		}
	}
	if got := l.absent(); !slices.Equal(got, in("w/absent")) {
		t.Errorf("the absent names are %v", got)
	}
}

func TestLinksProtectButDoNotGrant(t *testing.T) {
	in := tree(t, "w/real", "outside", "disk/cache")
	for link, target := range map[string]string{"w/build": "../outside", "w/hooks": "real", "w/loop": "loop", "cache": "disk/cache"} {
		if err := os.Symlink(target, in(link)[0]); err != nil {
			t.Fatal(err)
		}
	}
	l, err := newLayout(Plan{Write: in("w", "w/build", "cache"), Make: in("w/build/made", "cache/made"), ReadOnly: in("w/hooks", "w/loop/a")}, in("state")[0], Full)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]access{"outside": readable, "w/real": readable, "disk/cache": writable} {
		if got := l.access(in(name)[0]); got != want {
			t.Errorf("%s has access %d, want %d", name, got, want)
		}
	}
	if exists(in("outside/made")[0]) || !exists(in("disk/cache/made")[0]) || !l.marksOf(in("w/hooks")[0]).has(markPin) {
		t.Errorf("the layout is %v", l)
	}
}

func TestAnOrderCrossesTheLineUnchanged(t *testing.T) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	from, to := newLine(ends[0]), newLine(ends[1])
	defer from.close()
	defer to.close()
	anyText := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 200), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		sent := order{
			Tier: Basic, Landlock: 3, State: anyText.Draw(t, "state"), Path: anyText.Draw(t, "path"),
			Args:   rapid.SliceOfN(anyText, 1, 9).Draw(t, "args"),
			Plan:   Plan{Network: Proxied, Ports: rapid.SliceOfN(rapid.Int(), 1, 9).Draw(t, "ports"), Loopback: true, Session: "s", EndJobs: true},
			Layout: layout{{anyText.Draw(t, "place"), markHide | markFolder}},
		}
		if err := from.sendOrder(sent); err != nil {
			t.Fatal(err)
		}
		if got, err := to.receiveOrder(); err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
