//go:build unix

package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cue"
)

func start(t *testing.T, setup ...string) *fixture {
	t.Parallel()
	return newFixture(t, t.TempDir(), strings.Join(append([]string{startFiles}, setup...), " && "))
}

func TestAScriptIsUndoneAndRedone(t *testing.T) {
	const person = "echo mine >> src/app.py && echo draft > notes.txt && chmod 600 notes.txt && ln -s src link && mkdir empty && echo staged > staged.txt && git add staged.txt"
	const many = "mkdir many && for i in $(seq 40); do echo $i > many/$i; done && chmod 640 many/7 && git add many && git commit -qm Many"
	for name, line := range map[string]string{
		"clean and reset":     "git clean -xdfq && git reset -q --hard",
		"remove all":          "rm -rf src docs many notes.txt link empty .gitignore",
		"modes":               "chmod 755 src/app.py && chmod 700 docs && chmod 400 many/7",
		"kinds":               "rm -r link docs notes.txt && mkdir link notes.txt && echo x > link/app.py && ln -s /nowhere docs",
		"a file for a folder": "rm -r src && echo x > src",
		"odd names":           `echo x > ':(top) a' && echo y > "$(printf 'line\nbreak')" && echo z > ./-rf && mv src 'sr[c]*'`,
		"same size and time":  "cp -p src/lib.py ../was && echo LIB > src/lib.py && touch -r ../was src/lib.py",
		"commit":              "echo more > new.py && git add -A && git commit -qm More",
		"amend":               "git commit -qa --amend -m Again",
		"branch":              "git commit -qam One && git switch -qc work && git rm -rq docs && git commit -qm Two",
		"detach":              "git stash -qu && git checkout -q HEAD~",
		"packed refs":         "git commit -qam One && git pack-refs --all",
		"sparse checkout":     "git update-index --skip-worktree docs/guide.md && rm -r docs",
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, many, person)
			before := f.state()
			f.script(line)
			after := f.state()
			f.left(f.undo(Request{}), nil)
			f.same(f.state(), before)
			f.left(f.undo(Request{}), nil)
			f.same(f.state(), after)
		})
	}
}

func TestLineEndingsComeBackAsTheyWereOnDisk(t *testing.T) {
	f := start(t, `echo '* text=auto' > .gitattributes && for i in $(seq 40); do printf "$i\r\nb\n" > $i.txt; done && git add -A 2>/dev/null && git commit -qm Text`)
	before := f.state()
	f.script("rm *.txt")
	f.undo(Request{})
	f.same(f.state(), before)
}

func TestTheFirstCommitCanBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, t.TempDir(), "echo a > a")
	before := f.state()
	f.script("git add a && git commit -qm First")
	f.undo(Request{})
	f.same(f.state(), before)
	f.prints("git log --all --format=%s", "First")
}

func TestRecordingWritesNothingOfGits(t *testing.T) {
	f := start(t, "echo mine >> src/app.py && git stash -q && echo again >> src/app.py && touch src/lib.py && echo new > new.txt")
	const list = "find . -type f -exec cksum {} + | sort"
	before := f.sh(list)
	f.script("true")
	f.finish(f.begin(Edit, "src/app.py"))
	f.prints(list, before)
}

func TestOnlyTheSessionsOwnChangesAreUndone(t *testing.T) {
	f := start(t)
	first := f.script("echo one >> src/app.py && echo one >> src/lib.py && echo one > made.txt && echo one > later.txt")
	f.sh("echo between >> src/lib.py && echo between > theirs.txt")
	f.as("two").edit("docs/guide.md", "another session")
	f.script("echo two >> src/app.py && echo two >> src/lib.py")
	f.sh("echo afterwards >> later.txt")

	f.left(f.undo(Request{From: first}), map[Path]string{"src/lib.py": "between the session's calls", "later.txt": "has changed it since"})
	f.prints("ls; cat src/* theirs.txt later.txt docs/*", "docs\nlater.txt\nsrc\ntheirs.txt\napp\nlib\none\nbetween\nbetween\none\nafterwards\nanother session")

	kept := f.state()
	if plan := f.undo(Request{From: first, Overwrite: true}); len(plan.Steps) != 2 || !plan.Steps[0].Overwrites {
		t.Fatalf("steps: %+v", plan.Steps)
	}
	f.prints("ls; cat src/lib.py", "docs\nsrc\ntheirs.txt\nlib")
	f.undo(Request{})
	f.same(f.state(), kept)
}

func TestAPathLimitsTheUndo(t *testing.T) {
	f := start(t, "chmod 750 src")
	f.script("rm -r src docs")
	f.edit("new/deep/file.txt", "new")
	f.undo(Request{Paths: []string{"src/app.py"}})
	f.prints("ls . src; ls -ld src | cut -c1-10", ".:\nnew\nsrc\n\nsrc:\napp.py\ndrwxr-x---")
	f.undo(Request{Paths: []string{"new"}})
	f.prints("ls", "src")
}

func TestAnUndoOfAPathReportsOnlyTheCallsThatChangedIt(t *testing.T) {
	f := start(t)
	f.script("echo 1 > a.txt")
	f.script("echo 1 > b.txt")
	f.script("echo 2 > a.txt")
	points, err := f.List(t.Context(), "")
	must(t, err)
	calls := f.undo(Request{From: points[0].ID, Paths: []string{"a.txt"}}).report().Calls
	if len(calls) != 2 || calls[0].ID != points[0].ID || calls[1].ID != points[2].ID {
		t.Errorf("of %+v, it reports %+v", points, calls)
	}
	f.prints("cat a.txt b.txt 2>/dev/null || true", "1")
}

func TestACallWithNoResultEndsAtTheSessionsNextSign(t *testing.T) {
	f := start(t)
	first := f.begin(Script)
	f.sh("echo script >> src/app.py")
	must(t, f.Settle(t.Context(), f.session))
	f.sh("echo person >> src/lib.py")
	f.begin(Edit, "made.txt")
	f.sh("echo edit > made.txt && echo person > theirs.txt")
	f.begin(Command, "docs")
	f.sh("rm -r docs && echo person > more.txt")

	plan := f.undo(Request{From: first.RuntimeID})
	if len(plan.Calls) != 3 || plan.Calls[0].Reported {
		t.Fatalf("points: %+v", plan.Calls)
	}
	f.prints("git status --porcelain", "M src/lib.py\n?? more.txt\n?? theirs.txt")
}

func TestWhatChangesLongAfterACallWithNoResultIsNotItsWork(t *testing.T) {
	f := start(t)
	f.now = func() time.Time { return time.Now().Add(-2 * longestCall) }
	f.begin(Script)
	f.now = nil
	f.sh("echo person >> src/lib.py && rm docs/guide.md && git commit -qam Mine")
	if _, err := f.Plan(t.Context(), Request{}); !errors.Is(err, errNothing) {
		t.Fatal(err)
	}
}

func TestALateResultClaimsWhatChangedMeanwhile(t *testing.T) {
	f := start(t)
	before := f.state()
	slow := f.begin(Script)
	f.script("echo quick > quick.txt")
	f.sh("echo slow > slow.txt")
	f.script("true")
	f.sh("echo slow >> src/app.py")
	f.finish(slow)
	f.undo(Request{From: slow.RuntimeID})
	f.same(f.state(), before)
}

func TestTwoSessionsAtOnce(t *testing.T) {
	f := start(t)
	other := f.as("two")
	slow := f.begin(Script)
	f.sh("echo one > one.txt")
	other.edit("src/app.py", "edited by two")
	named := other.begin(Command, "docs")
	f.sh("rm -r docs")
	other.finish(named)
	other.script("echo either > either.txt")
	f.finish(slow)
	f.left(f.undo(Request{Session: "one"}), map[Path]string{"either.txt": "another session"})
	f.prints("git status --porcelain", "D docs/guide.md\n M src/app.py\n?? either.txt")
}

func TestAChangedIgnoreFileDeletesNothing(t *testing.T) {
	f := start(t, "echo mine > my.local && echo other > other.local && mkdir build && echo out > build/app && echo draft > draft.txt")
	first := f.script("echo draft.txt > .gitignore && echo more >> other.local && echo gone > draft.txt")
	f.script("git add -f my.local")
	f.left(f.undo(Request{From: first}), map[Path]string{"other.local": "ignored"})
	f.prints("cat my.local other.local build/app draft.txt; git status --porcelain", "mine\nother\nmore\nout\ndraft\n?? draft.txt")
}

func TestATrackedFileIsCoveredAlthoughIgnored(t *testing.T) {
	f := start(t, "mkdir build && echo kept > build/kept && echo out > build/out && git add -f build/kept")
	f.script("rm -r build")
	f.undo(Request{})
	f.prints("ls build; cat build/kept", "kept\nkept")
}

func TestNestedRepositoriesStayWhole(t *testing.T) {
	const nest = " && git init -q && echo a > a && git add -A && git commit -qm Inner)"
	f := start(t, "mkdir old && (cd old"+nest)
	first := f.edit("grown/b", "b")
	f.script("mkdir new && (cd new" + nest + " && (cd grown" + nest + " && mv old moved && echo x >> src/app.py")
	f.undo(Request{From: first, Overwrite: true})
	f.prints("cat src/app.py; for d in new grown moved; do git -C $d status --porcelain; git -C $d log --format=%s; done", "app\nInner\nInner\nInner")
}

func TestSecretHiddenAndLargeFilesAreNeverStored(t *testing.T) {
	f := start(t, "mkdir customers && echo private-1 > .env && echo private-2 > server.key && echo private-3 > customers/list.csv",
		"(echo private-4; head -c 1100000 /dev/zero) > big.bin && echo private-5 > my.local && mkfifo pipe")
	f.Store = f.With(cue.Profile{Undo: cue.Undo{Enabled: true, MaxFileMB: 1, MaxSizeMB: 9, MaxDays: 1}, Confine: cue.Confine{Hide: []string{"./customers/"}}})
	first := f.edit("server.key", "private-6")
	f.edit("customers/new.csv", "private-7")
	f.script("mv .env plain.txt && mv customers clients && echo more >> big.bin && echo public > public.txt")
	f.script("true")
	f.undo(Request{From: first, Overwrite: true})
	if f.stores("private-") || !f.stores("public\n") {
		t.Error("the store holds what it should not, or nothing")
	}
	f.prints("cat plain.txt clients/*; ls big.bin", "private-1\nprivate-3\nprivate-7\nbig.bin")
	must(t, filepath.WalkDir(filepath.Dir(filepath.Dir(f.Dir)), func(name string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
		return err
	}))
}

func TestMovingAnIgnoredFileDoesNotMakeItTheSessions(t *testing.T) {
	f := start(t, "echo data > db.local")
	f.script("mv db.local db.txt && echo x > x")
	f.left(f.undo(Request{}), map[Path]string{"db.txt": "only copy", "db.local": "ignored"})
	f.prints("cat db.txt", "data")
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	f := start(t)
	f.script("rm docs/guide.md")
	f.sh("rmdir docs && ln -s src docs")
	f.left(f.undo(Request{Overwrite: true}), map[Path]string{"docs/guide.md": "no longer a folder"})
	f.prints("ls src", "app.py\nlib.py")
}

func TestGoingBackPastACommitLosesNone(t *testing.T) {
	f := start(t)
	f.script("echo x >> src/app.py && git commit -qam Agent")
	plan := f.undo(Request{})
	f.prints("git reflog expire --expire=now --all && git gc -q --prune=now && git log --format=%s "+plan.Saved[0]+" && git log --format=%s", "Agent\nStart\nStart")

	f.script("echo y >> src/app.py && git commit -qam Agent")
	f.sh("echo z >> src/lib.py && git commit -qam Person")
	f.left(f.undo(Request{}), map[Path]string{"refs/heads/main": "somebody else"})
	f.prints("git log --format=%s; cat src/*", "Person\nAgent\nStart\napp\nlib\nz")
}

func TestAMergeInProgressIsLeftToGit(t *testing.T) {
	f := start(t, "git switch -qc other && echo a > src/app.py && git commit -qam A && git switch -q main && echo b > src/app.py && git commit -qam B")
	f.script("git merge other || true")
	if _, err := f.Plan(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), "git merge --abort") {
		t.Fatal(err)
	}
}

func TestAPlanThatIsOutOfDateIsNotApplied(t *testing.T) {
	f := start(t)
	f.edit("src/app.py", "agent")
	plan, err := f.Plan(t.Context(), Request{})
	must(t, err)
	f.sh("echo person >> src/app.py")
	if err := f.Apply(t.Context(), plan); err == nil {
		t.Fatal("applied")
	}
	f.prints("cat src/app.py", "agent\nperson")
}

func TestAnInterruptedUndoIsFinished(t *testing.T) {
	f := start(t)
	before := f.state()
	f.script("echo x >> src/app.py && echo x >> src/lib.py && git add -A")
	f.sh("touch .git/index.lock")
	plan, err := f.Plan(t.Context(), Request{})
	must(t, err)
	if err := f.Apply(t.Context(), plan); err == nil {
		t.Fatal("the index was locked")
	}
	f.sh("rm .git/index.lock")
	f.undo(Request{})
	f.same(f.state(), before)
}

func TestDamageToTheStoreNeverReachesTheWorktree(t *testing.T) {
	f := start(t, "echo mine > notes.txt")
	f.script("echo agent > notes.txt")
	must(t, appendTo(f.logFile(f.session), []byte(`{"version":1,"points":[{"id":"cut sh`)))
	must(t, os.Truncate(f.path(listingFile), 40))
	must(t, os.WriteFile(f.path(callsFile), nil, 0o600))
	f.script("echo x > x.txt")
	f.undo(Request{})
	f.prints("ls", "docs\nnotes.txt\nsrc")

	must(t, os.WriteFile(f.path(objectsDir, f.sh("echo mine | git hash-object --stdin")), []byte("mind\n"), 0o600))
	plan, err := f.Plan(t.Context(), Request{Paths: []string{"notes.txt"}})
	must(t, err)
	if err := f.Apply(t.Context(), plan); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Fatal(err)
	}
	f.prints("cat notes.txt; ls -A", "agent\n.git\n.gitignore\ndocs\nnotes.txt\nsrc")
}

func TestPointsKeepBothSidesOfEachChange(t *testing.T) {
	f := start(t)
	f.edit("src/app.py", "first")
	f.script("echo second > src/app.py && echo x > x && rm -r docs")
	f.script("rm x")
	f.script("true")
	points, err := f.Points(f.session)
	must(t, err)
	var text strings.Builder
	for _, change := range ChangedFiles(points...) {
		text.WriteString(change.Action() + " " + string(change.Path) + " ")
		for _, version := range []Version{change.Before, change.After} {
			if version.Kind != Absent {
				must(t, f.Content(t.Context(), version, &text))
			}
		}
	}
	if want := "deleted docs/guide.md guide\nmodified src/app.py app\nsecond\n"; len(points) != 3 || text.String() != want {
		t.Errorf("%d points, and %q", len(points), text.String())
	}
}

func TestAPathThatIsNotUTF8SurvivesTheLog(t *testing.T) {
	for _, name := range []Path{"caf\xe9.txt", "café.txt"} {
		var back Path
		text, _ := name.MarshalText()
		if err := back.UnmarshalText([]byte(strings.ToValidUTF8(string(text), "?"))); err != nil || back != name {
			t.Errorf("%q came back as %q: %v", name, back, err)
		}
	}
}

func TestACallThatAPersonTurnedDownTakesNoneOfTheirWork(t *testing.T) {
	f := start(t)
	first := f.edit("made.txt", "made")
	asked, err := f.Begin(t.Context(), Intent{Call: Call{Session: f.session, Tool: "shell"}})
	must(t, err)
	must(t, asked.Ask(t.Context()))
	f.sh("echo person >> src/lib.py")
	f.script("echo script >> src/app.py")
	f.left(f.undo(Request{From: first}), map[Path]string{"src/lib.py": "seems not to have run"})
	f.prints("git status --porcelain", "M src/lib.py")
}

func TestAKillBetweenRemovingAFileOfTheStoreAndRenamingItsSuccessor(t *testing.T) {
	f := start(t, "echo mine > notes.txt")
	before := f.state()
	call := f.begin(Script)
	for _, name := range []string{listingFile, indexFile, callsFile} {
		must(t, os.Rename(f.path(name), f.path(name+next)))
	}
	f.sh("rm notes.txt && git rm -q src/app.py")
	f.finish(call)
	f.undo(Request{})
	f.same(f.state(), before)
}
