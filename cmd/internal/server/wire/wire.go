// Package wire is how uah-hook finds, starts and talks to its worktree's server.
//
// It imports neither net nor crypto. The first links the C library and the second
// tests itself at start-up, and either would be a large part of a hook's time.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

const (
	// version opens every message. Other versions use other sockets, so they should never meet.
	version    = "uah-hook/2"
	maxMessage = 2 * runtimes.MaxPayload

	// Patience is how long a hook waits for a silent server. It leaves the time to get an answer elsewhere.
	Patience = 7 * time.Second
	// stillWorking is a byte that may come before a response, any number of times.
	stillWorking = 0

	// IfGoverned is the flag of a hook that is installed for every folder.
	IfGoverned = "--if-governed"
)

// Request is one run of a hook: its arguments, surroundings and input.
type Request struct {
	Runtime    string
	IfGoverned bool
	// Delivery is unique to the run. Retry says that a server may have answered it already.
	Delivery string
	Retry    bool
	// Began is when the hook's process started. Its deadline counts from then, whoever answers.
	Began time.Time
	// PID is the hook's process.
	PID     int
	Dir     string
	Env     []string
	Payload []byte
}

// NewRequest describes the run of a hook that this process is.
func NewRequest(runtime string, ifGoverned bool, payload []byte, began time.Time) Request {
	dir, _ := syscall.Getwd() // the payload usually names one
	return Request{
		Runtime: runtime, IfGoverned: ifGoverned, Began: began, PID: os.Getpid(), Dir: dir, Env: os.Environ(), Payload: payload,
		Delivery: strconv.FormatInt(began.UnixNano(), 36) + "." + strconv.FormatInt(int64(os.Getpid()), 36),
	}
}

// Getenv returns a variable of the hook's environment.
func (r Request) Getenv(name string) string {
	for _, variable := range r.Env {
		if rest, ok := strings.CutPrefix(variable, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:]
		}
	}
	return ""
}

// Response is the hook's reply, or else the root of the worktree whose server has it.
type Response struct {
	runtimes.Reply
	Elsewhere string
}

// Send writes the request in one piece.
func (r Request) Send(w io.Writer) error {
	return send(w, r.Runtime, strconv.FormatBool(r.IfGoverned), r.Delivery, strconv.FormatInt(r.Began.UnixNano(), 10),
		strconv.Itoa(r.PID), r.Dir, strings.Join(r.Env, "\x00"), string(r.Payload))
}

// ReceiveRequest reads what [Request.Send] wrote.
func ReceiveRequest(from io.Reader) (r Request, err error) {
	var ifGoverned, began, pid, env, payload string
	err = receive(from, &r.Runtime, &ifGoverned, &r.Delivery, &began, &pid, &r.Dir, &env, &payload)
	nanoseconds, _ := strconv.ParseInt(began, 10, 64) // with none, it has waited too long
	r.Began = time.Unix(0, nanoseconds)
	r.PID, _ = strconv.Atoi(pid)
	r.IfGoverned, r.Env, r.Payload = ifGoverned == "true", strings.Split(env, "\x00"), []byte(payload)
	return r, err
}

// Send writes the response in one piece.
func (r Response) Send(w io.Writer) error {
	return send(w, r.Stdout, r.Stderr, strconv.Itoa(r.Code), r.Elsewhere)
}

// KeepWaiting tells a hook that its server is at work, and not stuck.
func KeepWaiting(w io.Writer) error {
	_, err := w.Write([]byte{stillWorking})
	return err
}

// ReceiveResponse reads what [Response.Send] wrote. Half of one is an error, never a reply.
func ReceiveResponse(from io.Reader) (r Response, err error) {
	var code string
	if err = receive(from, &r.Stdout, &r.Stderr, &code, &r.Elsewhere); err == nil {
		r.Code, err = strconv.Atoi(code)
	}
	return r, err
}

// A message is the version, a length, and then fields that each start with their own length.
const lengthSize = 4

var errMessage = errors.New("the message is not one of " + version)

func send(w io.Writer, fields ...string) error {
	size := 0
	for _, field := range fields {
		size += lengthSize + len(field)
	}
	message := append(make([]byte, 0, len(version)+lengthSize+size), version...)
	message = binary.BigEndian.AppendUint32(message, uint32(size))
	for _, field := range fields {
		message = append(binary.BigEndian.AppendUint32(message, uint32(len(field))), field...)
	}
	_, err := w.Write(message)
	return err
}

func receive(r io.Reader, fields ...*string) error {
	var header [len(version) + lengthSize]byte
	for have := 0; have < len(header); {
		n, err := r.Read(header[have:])
		if n == 0 && err != nil {
			return err
		}
		have = copy(header[:], bytes.TrimLeft(header[:have+n], string(rune(stillWorking))))
	}
	size := binary.BigEndian.Uint32(header[len(version):])
	if string(header[:len(version)]) != version || size > maxMessage {
		return errMessage
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	for _, field := range fields {
		if len(body) < lengthSize || binary.BigEndian.Uint32(body) > uint32(len(body)-lengthSize) {
			return errMessage
		}
		end := lengthSize + binary.BigEndian.Uint32(body)
		*field, body = string(body[lengthSize:end]), body[end:]
	}
	return nil
}
