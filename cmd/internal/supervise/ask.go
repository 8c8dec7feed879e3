package supervise

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/internal/launch"
)

const (
	// Runtime stands in a server's request where a hook names its agent.
	Runtime = "exec"
	// AnswerCommand is the command of uah that answers one request where there is no server.
	AnswerCommand = "exec-answer"
	// ProxyCommand is the command of uah that is one launch's proxy.
	ProxyCommand = "exec-proxy"
	// ProxyFD is where the proxy finds its socket, already listening.
	ProxyFD = 3
)

// ask puts a request to the worktree's server, or else to a process of its own.
func ask(uah string, request launch.Request) (order launch.Order, err error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return order, err
	}
	reply, err := wire.Ask(uah, wire.NewRequest(Runtime, false, payload, time.Now()))
	answer := []byte(reply.Stdout)
	if err != nil || reply.Code != 0 {
		var stderr strings.Builder
		cmd := exec.Command(uah, AnswerCommand)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(payload), &stderr
		if answer, err = cmd.Output(); err != nil {
			cause, _, _ := strings.Cut(stderr.String(), "\n")
			return order, fmt.Errorf("%s failed: %w %.200s\nnext: a person can look for the fault with: uah doctor", uah, err, cause)
		}
	}
	if err := json.Unmarshal(answer, &order); err != nil {
		return launch.Order{}, fmt.Errorf("read uah's answer: %w", err)
	}
	return order, nil
}
