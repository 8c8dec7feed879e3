package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// violation is something that a module may not even try.
type violation string

func (v violation) Error() string { return string(v) }

// forbid ends the run from inside a host call. An error code would not do:
// the module could ignore it and go on to report a pass.
func forbid(format string, args ...any) {
	panic(violation(fmt.Sprintf(format, args...)))
}

// watchPaths sees the calls that wazero would refuse quietly, before they reach the file system.
func watchPaths(call api.FunctionDefinition) experimental.FunctionListener {
	pathAt := 2
	switch call.Name() {
	case "path_open", "path_filestat_get":
	case "path_readlink":
		pathAt = 1
	case "path_create_directory", "path_filestat_set_times", "path_link", "path_remove_directory",
		"path_rename", "path_symlink", "path_unlink_file":
		pathAt = 0
	default:
		return nil
	}
	return experimental.FunctionListenerFunc(func(_ context.Context, module api.Module, _ api.FunctionDefinition, args []uint64, _ experimental.StackIterator) {
		if pathAt == 0 {
			forbid("tried to change a file (%s), and plugins may only read", call.Name())
		}
		name, _ := module.Memory().Read(uint32(args[pathAt]), uint32(args[pathAt+1]))
		if clean := path.Clean(string(bytes.ToValidUTF8(name, []byte("?")))); !fs.ValidPath(clean) {
			forbid("tried to reach %.200q, which is outside the sandbox", name)
		}
	})
}

// output is a stream of at most MaxOutput bytes. It keeps them, unless it has somewhere to copy them.
type output struct {
	copy    io.Writer
	kept    []byte
	written int
}

func (o *output) Write(p []byte) (int, error) {
	if o.written += len(p); o.written > MaxOutput {
		forbid("printed more than the output limit of %s", size(MaxOutput))
	}
	if o.copy != nil {
		return o.copy.Write(p)
	}
	o.kept = append(o.kept, p...)
	return len(p), nil
}

// head keeps the start of an error stream, which is where a crash names its cause.
type head struct{ kept []byte }

func (h *head) Write(p []byte) (int, error) {
	const keep = 2 << 10
	h.kept = append(h.kept, p[:min(len(p), keep-len(h.kept))]...)
	return len(p), nil
}

// quote gives the first paragraph, ready to follow a message.
func (h *head) quote() string {
	paragraph, _, _ := bytes.Cut(bytes.TrimSpace(h.kept), []byte("\n\n"))
	if len(paragraph) == 0 {
		return ""
	}
	return ": " + string(paragraph)
}
