package undo

import "testing"

// twoSessions has the first write src/app.py, while a command of the second that writes docs/guide.md has begun.
func twoSessions(t *testing.T) (one, two *fixture, running Call) {
	one = newFixture(t, t.TempDir(), startFiles)
	two = one.as("two")
	one.script("echo one > src/app.py")
	return one, two, two.begin(Command, "docs/guide.md")
}

func TestAnUndoDoesNotHideWhatAnotherSessionIsChanging(t *testing.T) {
	one, two, running := twoSessions(t)
	plan, err := one.Plan(t.Context(), Request{Session: "one"})
	must(t, err)
	two.sh("echo two > docs/guide.md")
	must(t, one.Apply(t.Context(), plan))
	two.finish(running)

	two.undo(Request{Session: "two"})
	one.prints("cat src/app.py docs/guide.md", "app\nguide")
}

func TestWhatAKilledUndoChangedIsNotPutDownToAnotherSession(t *testing.T) {
	one, two, running := twoSessions(t)
	plan, err := one.Plan(t.Context(), Request{Session: "one"})
	must(t, err)
	// These are the steps of Apply up to the kill, which saves nothing more.
	state, err := one.loadCalls()
	must(t, err)
	_, err = update{one.Store, state}.logUndo(plan)
	must(t, err)
	must(t, one.applyToFiles(t.Context(), plan.Steps))
	two.sh("echo two > docs/guide.md")
	two.finish(running)

	two.undo(Request{Session: "two"})
	one.prints("cat src/app.py docs/guide.md", "app\nguide")
}

func TestACommandIsNotCreditedWithWhatASlowRivalNamed(t *testing.T) {
	one, two, running := twoSessions(t)
	two.sh("echo begun > docs/guide.md")
	_, err := one.list(t.Context(), "") // from here on, the running call seems to have ended
	must(t, err)
	call := one.begin(Command, "src/lib.py")
	one.sh("echo one > src/lib.py; echo two > docs/guide.md")
	one.finish(call)
	two.finish(running)

	one.undo(Request{Session: "one"})
	one.prints("cat src/lib.py docs/guide.md", "lib\ntwo")
}

func TestAnUndoDoesNotTakeAnotherSessionsCommandToHaveEnded(t *testing.T) {
	one, two, _ := twoSessions(t)
	two.sh("echo begun > docs/guide.md")
	one.undo(Request{Session: "one"})
	two.sh("echo two > docs/guide.md") // and its result is lost

	two.undo(Request{Session: "two"})
	one.prints("cat docs/guide.md", "guide")
}
