package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/universal-agent-harness/uah/internal/process"
)

// hand gives a command the message on its standard input, and nowhere else.
func (d Destination) hand(ctx context.Context, m message) error {
	input, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return run(ctx, d.dir, d.Command, append(input, '\n'))
}

// show puts the message on the desktop.
func (d Destination) show(ctx context.Context, m message) error {
	command, err := desktopCommand(runtime.GOOS, m)
	if err != nil {
		return err
	}
	return run(ctx, "/", command, nil)
}

func desktopCommand(system string, m message) ([]string, error) {
	switch system {
	case "darwin":
		// The text is an argument of the script, and no part of it.
		const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
		return []string{"osascript", "-e", script, m.Data.Title, m.Data.Text}, nil
	case "windows":
		return nil, errors.New("uah has no desktop messages on Windows\nnext: name a command instead")
	}
	// notify-send reads C escapes in the body, so \074 would become a <, and the desktop then reads markup.
	body := strings.ReplaceAll(escapeMarkup(m.Data.Text), `\`, `\\`)
	return []string{"notify-send", "--app-name=uah", "--", m.Data.Title, body}, nil
}

// run drops the program's output, which could hold a secret.
func run(ctx context.Context, dir string, command []string, input []byte) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = dir, bytes.NewReader(input), process.OwnGroup()
	cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }
	switch err := cmd.Run(); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not end within %v", command[0], timeout)
	case errors.Is(err, exec.ErrNotFound):
		return installed(command[0])
	case err != nil:
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}
