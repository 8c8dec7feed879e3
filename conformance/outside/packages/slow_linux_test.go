//go:build conformance && dist

package packages

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func init() { formats += ",deb" }

const repositoryURL = "https://github.com/universal-agent-harness/uah"

// mirrorRepository has git take uah's address to a local clone of the last commit.
// Go then gets uah from there, and its dependencies from those that this machine has already.
func (u *user) mirrorRepository() {
	mirror := filepath.Join(u.home, "mirror")
	u.must(`git clone -q --bare "file://$1" "$2" && git -C "$2" tag -f "$3" && git config --global "url.file://$2.insteadOf" "$4"`, harness.Root(), mirror, version, repositoryURL)
	u.set("GOPROXY", u.must(`printf file://%s/cache/download "$GOMODCACHE"`))
	u.set("GOMODCACHE", filepath.Join(u.home, "modules"))
	u.set("GOPRIVATE", "github.com/universal-agent-harness")
	u.set("GOSUMDB", "off")
	u.set("GOFLAGS", "-trimpath -modcacherw -buildvcs=false")
}

// inRelease runs the manual's commands in the folder of the release's files.
func (u *user) inRelease(commands string) {
	u.t.Helper()
	u.must(`set -e; cd "$1"; `+strings.ReplaceAll(commands, "amd64", runtime.GOARCH), release(u.t))
}

func TestTwoClonesBuildTheSameBytes(t *testing.T) {
	var sums []string
	for _, umask := range []string{"022", "077"} {
		u := newUser(t)
		clone := filepath.Join(u.home, "clone"+umask)
		u.must(`umask "$1" && git clone -q "file://$2" "$3"`, umask, harness.Root(), clone)
		dist := u.shell(`umask "$1" && make -C "$2" -o plugins dist TARGETS="linux/$3" VERSION="$4"`, umask, clone, runtime.GOARCH, version)
		dist.Env = os.Environ() // nfpm comes from this machine's registry
		if said, err := dist.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
		sums = append(sums, read(t, filepath.Join(clone, "dist", "SHA256SUMS")))
	}
	if sums[0] != sums[1] || !strings.Contains(sums[0], ".deb") {
		t.Errorf("one build gave\n%s\nand the other\n%s", sums[0], sums[1])
	}
}

func TestTheArchiveInstalls(t *testing.T) {
	u := newUser(t)
	u.inRelease(u.manual("tar -xzf"))
	u.addToPath(filepath.Join(u.home, ".local", "bin"))
	u.mainJob("uah")
}

func TestTheDebianPackageInstallsAndPurges(t *testing.T) {
	u := newUser(t)
	root := filepath.Join(u.home, "root")
	// The new root has no packages, so it is told of the git that this machine has.
	u.write(filepath.Join(root, "var/lib/dpkg/status"), "Package: git\nStatus: install ok installed\nVersion: 1:2\nArchitecture: all\nMaintainer: none\nDescription: git\n")
	const dpkg = `dpkg --root="$1" --log="$1/log" --force-not-root `
	u.must(dpkg+`--install "$2"`, root, releaseFile(t, ".deb"))
	if changed := u.must(dpkg+"--verify uah", root); changed != "" {
		t.Errorf("dpkg finds changes:\n%s", changed)
	}
	u.must(`cmp "$1/usr/share/doc/uah/sbom.cdx.json" "$2"`, root, releaseFile(t, ".cdx.json"))
	u.addToPath(filepath.Join(root, "usr", "bin"))
	u.mainJob("uah")
	u.must(dpkg+`--purge uah && test ! -e "$1/usr"`, root)
}

func TestNpmInstallsFromFiles(t *testing.T) {
	u := newUser(t)
	u.write(filepath.Join(u.home, ".npmrc"), "prefix=~/npm\noffline=true\n")
	u.inRelease(strings.ReplaceAll(u.manual(".tgz"), "x64", strings.Replace(runtime.GOARCH, "amd64", "x64", 1)))
	u.addToPath(filepath.Join(u.home, "npm", "bin"))
	u.mainJob("uah")
	u.expectNoHelpers()
}

func TestGoInstallsFromAGitURL(t *testing.T) {
	u := newUser(t)
	u.mirrorRepository()
	u.must(u.manual("go install github.com"))
	u.addToPath(filepath.Join(u.home, "go", "bin"))
	u.expect(u.must("uah --version"), version)
	u.mainJob("uah")
}

func TestPreCommitInstallsFromAGitURL(t *testing.T) {
	u := newUser(t)
	u.mirrorRepository()
	u.set("PRE_COMMIT_HOME", filepath.Join(u.home, "pre-commit"))
	u.write(u.path(".pre-commit-config.yaml"), u.manual("id: uah-secrets"))
	u.must("pre-commit install && git add -A && git commit -qm 'Scan for secrets'")
	u.write(u.path("a.py"), `t = "ghp_`+`R8kq2LmZx7VbN4tYw9CdE3fGh6JpS1uAo5Xi"`)
	u.expect(u.exits(1, "git add a.py && git commit -qm Leak"), "github-token")
	u.must("git rm -qf a.py && pre-commit uninstall")
	u.addToPath(strings.TrimSpace(u.must(`dirname "$PRE_COMMIT_HOME"/repo*/golangenv*/bin/uah`)))
	u.mainJob("uah")
}

func TestTheActionBuildsFromAGitURL(t *testing.T) {
	u := newUser(t)
	source := filepath.Join(u.home, "action")
	u.must(`git clone -q "file://$1" "$2"`, harness.Root(), source)
	u.expectAction(source, inputs{"check": "no"}, 2, "check must be true or false")
	u.expectAction(source, inputs{}, 0, "pass   tests")
	u.mainJob("uah")
}
