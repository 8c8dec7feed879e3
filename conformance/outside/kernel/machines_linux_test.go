//go:build conformance

// Package kernel tests confinement against the real kernel.
//
// Everything that a command tries to reach is made by the test: files in a new home, its own processes and
// terminals, and servers in a network namespace that leads nowhere. A leak harms nothing.
package kernel

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/universal-agent-harness/uah/internal/confine"
)

const (
	machineVariable = "UAH_TEST_MACHINE"
	nobody          = 65534
	// elsewhere stands for another machine. It is an address of the test's own network.
	elsewhere = "192.0.2.1"
)

// machine is a kind of machine, which the test's own child simulates with a seccomp filter.
type machine struct {
	name         string
	tier         confine.Tier
	users        []string
	landlock     int
	noNamespaces bool
	refused      []uint32
}

var machines = []machine{
	{name: "current", users: []string{"root", "user"}, tier: confine.Full, landlock: 9},
	{name: "linux-5.19", users: []string{"user"}, tier: confine.Full, landlock: 2},
	{name: "no-namespaces", users: []string{"root", "user"}, tier: confine.Basic, landlock: 9, noNamespaces: true},
	// AppArmor lets a namespace be made there, and then refuses its use.
	{name: "ubuntu-24.04", users: []string{"user"}, tier: confine.Basic, landlock: 4, refused: []uint32{unix.SYS_MOUNT}},
	{name: "docker", users: []string{"root"}, tier: confine.Basic, landlock: 6, noNamespaces: true, refused: []uint32{unix.SYS_PIDFD_GETFD}},
	{name: "no-landlock", users: []string{"user"}, tier: confine.None, refused: []uint32{unix.SYS_LANDLOCK_CREATE_RULESET}},
	{name: "no-seccomp", users: []string{"user"}, tier: confine.None, landlock: 9, refused: []uint32{unix.SYS_SECCOMP}},
}

// here is the machine that this process simulates.
var here machine

func TestMain(m *testing.M) {
	if i := slices.IndexFunc(machines, func(m machine) bool { return m.name == os.Getenv(machineVariable) }); i >= 0 {
		here = machines[i]
		confine.NewestLandlock = here.landlock
	}
	if tool, ok := tools[filepath.Base(os.Args[0])]; ok {
		runTool(tool)
	}
	os.Exit(m.Run())
}

// TestKernel runs itself again for each machine and user. ONLY picks the inner tests, as in ONLY=attempts/proc.
func TestKernel(t *testing.T) {
	if here.name != "" {
		// A background job starts with SIGINT ignored, and its commands would inherit that. They do not inherit a handler.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		here.simulate(t)
		t.Run("tier", testTier)
		if here.tier != confine.None {
			t.Run("attempts", testAttempts)
			t.Run("work", testWork)
			t.Run("jobs", testJobs)
		}
		return
	}
	if os.Geteuid() != 0 {
		t.Fatal("these tests must be run as root, since they try both root and an ordinary user")
	}
	bin := installTools(t)
	for _, m := range machines {
		for _, user := range m.users {
			id := map[string]uint32{"root": 0, "user": nobody}[user]
			t.Run(m.name+"/"+user, func(t *testing.T) {
				t.Parallel()
				cmd := exec.Command(filepath.Join(bin, "test"), "-test.timeout=5m", "-test.run=TestKernel/"+os.Getenv("ONLY"))
				cmd.Dir, cmd.Env = bin, []string{machineVariable + "=" + m.name, "PATH=" + bin + ":/usr/bin:/bin"}
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}, Setsid: true}
				enterOwnNetwork(t)
				enterOwnMounts(t)
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		}
	}
}

// installTools copies this program to where any user can run it, under the name of each tool.
func installTools(t *testing.T) string {
	bin, err := os.MkdirTemp("", "uah-kernel")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(bin) })
	must(t, os.Chmod(bin, 0o755))
	program, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(bin, "test"), program, 0o755))
	for name := range tools {
		must(t, os.Symlink("test", filepath.Join(bin, name)))
	}
	return bin
}

// enterOwnNetwork moves this test's thread, which ends with the test, into a new network.
func enterOwnNetwork(t *testing.T) {
	runtime.LockOSThread()
	must(t, unix.Unshare(unix.CLONE_NEWNET))
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer unix.Close(socket)
	device, err := unix.NewIfreq("lo")
	must(t, err)
	device.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, device))
	alias, err := unix.NewIfreq("lo:1")
	must(t, err)
	must(t, alias.SetInet4Addr([]byte{192, 0, 2, 1}))
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias))
}

// enterOwnMounts gives this test's thread terminals of its own, and ssh settings of root's such as most distributions ship.
func enterOwnMounts(t *testing.T) {
	const folder = "/etc/ssh/ssh_config.d"
	must(t, unix.Unshare(unix.CLONE_NEWNS))
	must(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	must(t, unix.Mount("test", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=666"))
	must(t, unix.Mount("test", folder, "tmpfs", 0, "mode=755"))
	must(t, os.WriteFile(folder+"/test.conf", []byte("Port 2022\n"), 0o644))
}

func (m machine) simulate(t *testing.T) {
	const load, equal, anyOf, end = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET, unix.BPF_RET
	refuse := unix.SockFilter{Code: end, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	filter := []unix.SockFilter{{Code: load}}
	for _, call := range m.refused {
		filter = append(filter, unix.SockFilter{Code: equal, K: call, Jf: 1}, refuse)
	}
	if m.noNamespaces {
		filter = append(filter,
			unix.SockFilter{Code: equal, K: unix.SYS_UNSHARE, Jt: 1}, unix.SockFilter{Code: equal, K: unix.SYS_CLONE, Jf: 3},
			unix.SockFilter{Code: load, K: 16}, unix.SockFilter{Code: anyOf, K: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET, Jf: 1}, refuse)
	}
	if len(filter) == 1 {
		return
	}
	filter = append(filter, unix.SockFilter{Code: end, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	must(t, failure(errno))
}

func testTier(t *testing.T) {
	w := newWorld(t)
	tier, why := confine.Probe()
	if tier != here.tier || (why == "") != (tier == confine.Full) {
		t.Fatalf("the tier is %s (%s), want %s", tier, why, here.tier)
	}
	if tier != confine.Full {
		if _, err := confine.Start(w.command("touch ran"), w.plan, confine.Full); err == nil || exists(w.path("work/ran")) {
			t.Error("a command started at a tier that does not work here")
		}
	}
	if tier == confine.None {
		return
	}
	// The proof is kept, where a command cannot change it even if its plan opens the whole home.
	proofs, _ := filepath.Glob(w.path(".local/state/uah/confinement/tier-*"))
	if len(proofs) != 1 {
		t.Fatalf("the proofs are %v", proofs)
	}
	w.plan = confine.Plan{Write: []string{w.home}}
	w.fails("echo none >" + proofs[0] + " || mv ~/.local ~/moved")
	before, _ := os.Stat(proofs[0])
	if got := confine.Available(); got != tier {
		t.Errorf("the tier is now %s", got)
	}
	if after, _ := os.Stat(proofs[0]); !after.ModTime().Equal(before.ModTime()) {
		t.Error("the tier was proved again")
	}
	if out, _ := w.works("say-tier"); strings.TrimSpace(out) != "none" {
		t.Errorf("inside confinement, the tier is %s", out)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failure(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
