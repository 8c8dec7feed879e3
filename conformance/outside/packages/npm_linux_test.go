//go:build conformance

package packages

import (
	"bufio"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// publish serves the release's npm packages from a registry on loopback, which becomes the user's.
func (u *user) publish() {
	files := http.NewServeMux()
	registry := httptest.NewServer(files)
	u.t.Cleanup(registry.Close)
	files.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir(release(u.t)))))
	tarballs, _ := filepath.Glob(filepath.Join(release(u.t), "*.tgz"))
	listings := map[string]any{}
	for _, tarball := range tarballs {
		var manifest map[string]any
		if err := json.Unmarshal([]byte(u.must(`tar --occurrence -xzOf "$1" package/package.json`, tarball)), &manifest); err != nil || manifest["scripts"] != nil {
			u.t.Fatalf("%s must have a manifest with no scripts: %v, %v", tarball, manifest, err)
		}
		sum := sha512.Sum512([]byte(read(u.t, tarball)))
		manifest["dist"] = map[string]string{"tarball": registry.URL + "/files/" + filepath.Base(tarball), "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		listings[fmt.Sprint("/", manifest["name"])] = map[string]any{
			"name": manifest["name"], "dist-tags": map[string]string{"latest": version[1:]}, "versions": map[string]any{version[1:]: manifest},
		}
	}
	files.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if listings[r.URL.Path] == nil {
			http.NotFound(w, r)
			return
		}
		_ = json.NewEncoder(w).Encode(listings[r.URL.Path])
	})
	u.write(filepath.Join(u.home, ".npmrc"), "registry="+registry.URL+"\nprefix=~/npm\naudit=false\nfund=false\nupdate-notifier=false\n")
}

// expectNoHelpers puts a call to the hook while Node, and all that could be started to find a program, would leave a mark.
func (u *user) expectNoHelpers() {
	u.t.Helper()
	marked := *u
	folder := filepath.Join(u.home, "marking")
	for _, name := range []string{"node", "readlink", "uname", "dirname", "git"} {
		// The server has its own reasons to run git.
		u.write(filepath.Join(folder, name), fmt.Sprintf("#!/bin/sh\n[ \"$(cat /proc/$PPID/comm)\" = uah ] || echo %s >>~/marks\nPATH=${PATH#*:} exec %[1]s \"$@\"\n", name))
	}
	marked.addToPath(folder)
	if decision := marked.hook(u.home, "Bash", map[string]string{"command": "uah uninstall"}); decision != "deny" {
		u.t.Errorf("outside the project's folder, the decision is %q", decision)
	}
	if marks, err := os.ReadFile(filepath.Join(u.home, "marks")); err == nil {
		u.t.Errorf("the hook started:\n%s", marks)
	}
}

func TestNpmInstallsForAUser(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.publish()
	u.must(u.manual("npm install --global @"))
	u.addToPath(filepath.Join(u.home, "npm", "bin"))
	u.expect(u.must("uah --version"), version)
	u.mainJob("uah")
	u.expectNoHelpers()
	u.expect(u.must(`ln -s "$(command -v uah)" ~/linked && ~/linked --version`), version)

	u.expect(u.exits(7, `echo typed | uah exec -- sh -c 'cat; exit 7'`), "typed")
	waiting := u.shell(`exec uah-hook exec -- sh -c 'trap "exit 9" TERM; echo ready; sleep 60 & wait'`)
	out, _ := waiting.StdoutPipe()
	if err := waiting.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	_ = waiting.Process.Signal(syscall.SIGTERM)
	if err := waiting.Wait(); waiting.ProcessState.ExitCode() != 9 {
		t.Errorf("the command did not get the signal: %v", err)
	}

	u.must("rm -r ~/npm/lib/node_modules/@*/uah/node_modules")
	u.expect(u.exits(127, "uah --version"), "without --omit=optional")
	u.must("npm uninstall --global @universal-agent-harness/uah")
	u.exits(127, "uah-hook claude")
}

func TestNpmInstallsForAProject(t *testing.T) {
	t.Parallel()
	const uah = "node_modules/.bin/uah"
	u := newUser(t)
	u.publish()
	u.must(u.manual("npm install --save-dev"))
	u.mainJob(uah)
	u.expectNoHelpers()
	for _, line := range []string{"npx uah uninstall", "npx @universal-agent-harness/uah@1.2.3 pause", "npx @universal-agent-harness/uah uninstall", "npm exec --no -- uah uninstall"} {
		if decision := u.hook(u.project, "Bash", map[string]string{"command": line}); decision != "deny" {
			t.Errorf("the decision on %q is %q", line, decision)
		}
	}

	// The hooks run a copy, so they outlive node_modules, and the agent cannot replace them.
	u.agentRuns("mkdir away && mv node_modules away")
	u.expect(u.agentRuns(".git/uah/bin/uah gate check secrets"), "no secrets")
	if decision := u.hook(u.project, "Write", map[string]string{"file_path": u.path(".git/uah/programs/uah-hook"), "content": ""}); decision != "deny" {
		t.Errorf("the decision on replacing the hook is %q", decision)
	}
	u.must(`mv away/node_modules . && for program in node_modules/@*/uah-*/bin/uah; do echo newer >>"$program"; done`)
	u.expect(u.must(uah+" doctor"), "do not run the uah that npm installed")
	u.expect(u.must(uah+" init"), "edit    .git/uah/programs/uah\n")
	if said := u.must(uah + " doctor"); strings.Contains(said, "that npm installed") {
		t.Errorf("the copy is still old:\n%s", said)
	}
	u.must(uah + " uninstall && test ! -e .git/uah")
}
