package consent

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func repository(t *testing.T, files ...string) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range files {
		write(t, root, name, "first")
	}
	return root
}

func write(t *testing.T, root, name, text string) {
	path := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func stateOf(t *testing.T, item Item) State {
	state, err := item.State()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestACommandsFilesAreFoundHoweverItNamesThem(t *testing.T) {
	root := repository(t, "tools/tell", "my script.sh", "out.log")
	t.Setenv("PATH", filepath.Join(root, "tools"))
	outside := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Join(root, "tools/tell"), outside); err != nil {
		t.Skip(err)
	}
	for want, commands := range map[string][][]string{
		"tools/tell": {
			{"./tools/tell"}, {"tell"}, {outside}, {"sh", filepath.Join(root, "tools/tell")}, {"node", "--require=tools/tell"},
			{"sh", "-c", "true;./tools/tell >> out.log"}, {"sh", "-c", `"$PWD/tools/tell"`}, {"sh", "-c", "${PWD}/tools/tell"}, {"sh", "-c", "sh <tools/tell"},
		},
		"my script.sh": {{"sh", "my script.sh"}, {"sh", "-c", "sh 'my script.sh' now"}},
	} {
		for _, command := range commands {
			if got := stateOf(t, Item{Root: root, Command: command}).Files; !slices.Equal(got, []string{want}) {
				t.Errorf("%q names %q", command, got)
			}
		}
	}
}

func TestAnAgreementCoversOnlyWhatWasShown(t *testing.T) {
	root := repository(t, "tell.sh")
	item := Item{Root: root, Repository: root, Section: "notify", Name: "a", Setting: 1, Command: []string{"sh", "tell.sh", "later.sh"}}
	if err := item.Check(); !errors.Is(err, ErrNotAgreed) || Any("notify") {
		t.Fatalf("at first: %v", err)
	}
	shown := stateOf(t, item)
	write(t, root, "tell.sh", "second")
	if err := shown.Agree(); err != nil || stateOf(t, item).Status != Changed {
		t.Fatalf("a script that changed while the person read was agreed to: %v", err)
	}
	if err := errors.Join(stateOf(t, item).Agree(), item.Check()); err != nil || !Any("notify") {
		t.Fatal(err)
	}
	setting, clone := item, item
	setting.Setting, clone.Repository = 2, "another"
	if stateOf(t, setting).Status != Changed || stateOf(t, clone).Status != Unagreed {
		t.Error("another setting, or another clone, counts as agreed")
	}
	if write(t, root, "later.sh", ""); stateOf(t, item).Status != Changed {
		t.Error("a named file that appeared later counts as agreed")
	}
	if err := stateOf(t, item).Revoke(); err != nil || stateOf(t, item).Status != Unagreed {
		t.Errorf("after revoking: %v", err)
	}
}
