package runtimes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxPayload is several times what a model can write in one turn.
	MaxPayload = 8 << 20
	// Deadline is below the timeout that uah installs, at which most runtimes would run the call.
	Deadline = 20 * time.Second
	// drainTime bounds the reading of what lies past MaxPayload.
	drainTime = time.Second

	blockCode = 2
)

// Reply is all that a hook's process gives back.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

// jsonReply takes only strings, numbers and collections of them, which always encode.
func jsonReply(fields object) Reply {
	encoded, _ := json.Marshal(fields)
	return Reply{Stdout: string(encoded) + "\n"}
}

// Run is the life of a hook's process: it reads the payload, prints what answer
// makes of it, and exits. An error, a panic or the deadline blocks instead.
// The answer is told when the process began, which is when its time started to run.
func (r Runtime) Run(answer func(payload []byte, began time.Time) (Reply, error)) {
	began := time.Now()
	var (
		exiting sync.Mutex
		known   atomic.Value
	)
	exit := func(reply Reply, err error) {
		exiting.Lock()
		if err != nil {
			payload, _ := known.Load().([]byte)
			reply = r.FailUnread(payload, err)
		}
		os.Exit(reply.print())
	}
	time.AfterFunc(Deadline, func() { exit(Reply{}, fmt.Errorf("there was no answer within %v\nnext: try again", Deadline)) })
	defer func() { exit(Reply{}, fmt.Errorf("uah crashed: %v", recover())) }()

	payload, err := readPayload(os.Stdin)
	if err != nil {
		exit(Reply{}, fmt.Errorf("read the hook's input: %w", err))
	}
	known.Store(payload)
	exit(answer(payload, began))
}

// readPayload returns at most one byte more than the limit.
func readPayload(stdin io.Reader) ([]byte, error) {
	payload := bytes.NewBuffer(make([]byte, 0, 4096))
	_, err := payload.ReadFrom(io.LimitReader(stdin, MaxPayload+1))
	// A runtime that cannot finish writing counts the hook as failed, and may run the call.
	for start := time.Now(); payload.Len() > MaxPayload && time.Since(start) < drainTime; {
		if _, err := io.CopyN(io.Discard, stdin, 1<<20); err != nil {
			break
		}
	}
	return payload.Bytes(), err
}

func (r Reply) print() int {
	if r.Stderr != "" {
		_, _ = os.Stderr.WriteString(r.Stderr) // the exit code still speaks
	}
	if r.Stdout != "" {
		if _, err := os.Stdout.WriteString(r.Stdout); err != nil {
			return blockCode
		}
	}
	return r.Code
}
