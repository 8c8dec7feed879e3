package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// Person is who sits at the screen.
type Person struct {
	Name string
	// Key names the key to sign with. Without it, that is a trusted one in ssh-agent, or an enrolled one.
	Key string
}

// lockedKey is the error of a key that needs its passphrase.
type lockedKey struct{ question string }

func (l lockedKey) Error() string { return l.question }

// multiplexer names the program that holds the terminal, if it is one by which any process of the user's can type here.
func multiplexer() string {
	for _, known := range [][2]string{{"TMUX", "tmux"}, {"STY", "screen"}, {"ZELLIJ", "zellij"}, {"WEZTERM_UNIX_SOCKET", "WezTerm"}, {"KITTY_LISTEN_ON", "kitty"}} {
		if os.Getenv(known[0]) != "" {
			return known[1]
		}
	}
	return ""
}

// key opens the key for one approval, and it is then forgotten. Unlike "uah approve" it enrols none, and under a multiplexer
// it takes only a passphrase that is typed now: the keys of this screen are single letters, which no rule could tell from prose.
func (p Person) key(ctx context.Context, w *engine.Worktree, id string, passphrase []byte) (*sign.Key, error) {
	approvers, err := w.Approvers(ctx)
	if err != nil {
		return nil, err
	}
	elsewhere := "in a shell: " + commandIn(w.Repo.Root) + " approve " + id
	ref, shared := p.Key, multiplexer()
	if i := slices.IndexFunc(approvers, func(a engine.Approver) bool { return a.Private != "" }); ref == "" && i >= 0 {
		ref = approvers[i].Private
	}
	if shared != "" {
		// These are the two ways in which a key opens with nothing typed.
		_ = os.Unsetenv("SSH_AUTH_SOCK")
		_ = os.Unsetenv(sign.PasswordVariable)
		ref = strings.TrimSuffix(ref, sign.PublicSuffix)
	} else if key := heldByAgent(approvers); key != nil && p.Key == "" {
		return key, nil
	}
	if ref == "" || len(approvers) == 0 {
		return nil, term.Refusal{What: "There is no key to approve with. Enrol one, or start uah watch with --key.", Next: elsewhere}
	}
	typed := false
	key, err := sign.Open(ctx, ref, func(string) ([]byte, error) {
		if passphrase == nil {
			return nil, lockedKey{"To approve " + id + ", type the passphrase of your key."}
		}
		typed = true
		return passphrase, nil
	})
	switch {
	case err != nil && typed:
		return nil, lockedKey{"That passphrase does not open the key. Type it again."}
	case shared != "" && !typed && (err == nil || errors.Is(err, fs.ErrNotExist)):
		return nil, term.Refusal{
			What: "Through " + shared + " any program of yours can type here, so this screen signs only with a key whose passphrase you type.",
			Next: elsewhere,
		}
	}
	return key, err
}

func heldByAgent(approvers []engine.Approver) *sign.Key {
	var trusted []sign.PublicKey
	for _, approver := range approvers {
		trusted = append(trusted, approver.Key)
	}
	if len(trusted) == 0 {
		return nil
	}
	key, _ := sign.FromAgent(trusted...) // most people's key is a file
	return key
}
