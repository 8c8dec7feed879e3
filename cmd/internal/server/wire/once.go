package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/internal/process"
)

// AskOnce gets the reply from a process of its own, where there is no server to give it.
// Only a whole response counts: most runtimes would take a crash, silence or stray text for a pass.
func AskOnce(uah string, request Request) (runtimes.Reply, error) {
	var stdin, stdout, stderr bytes.Buffer
	_ = request.Send(&stdin) // a buffer takes anything
	cmd := exec.Command(uah, "hook", "--relayed", request.Runtime)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &stdin, &stdout, &stderr
	// The child must not answer a hook that is gone. Where this cannot be asked for, it ends at the hook's deadline.
	cmd.SysProcAttr = process.EndWithParent()
	failure := cmd.Run()
	if response, err := ReceiveResponse(&stdout); err == nil {
		return response.Reply, nil
	}
	failure = cmp.Or(failure, errors.New("it gave no answer"))
	cause, _, _ := strings.Cut(stderr.String(), "\n")
	return runtimes.Reply{}, fmt.Errorf("%s failed: %w %.200s\nnext: a person can look for the fault with: uah doctor", uah, failure, cause)
}
