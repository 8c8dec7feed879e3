package provenance

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Blobs reads a repository's blobs one by one, from a single git process.
type Blobs struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// OpenBlobs starts that process, which [Blobs.Close] ends.
func OpenBlobs(ctx context.Context, root string) (*Blobs, error) {
	cmd := git.Git{Root: root}.Command(ctx, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Blobs{cmd, in, bufio.NewReaderSize(out, 1<<16)}, cmd.Start()
}

// Close ends the process.
func (b *Blobs) Close() {
	_ = b.in.Close()
	_ = b.cmd.Process.Kill() // it may be in the middle of a blob that nobody will read
	_ = b.cmd.Wait()
}

// Read returns a blob's content, cut off one byte past the limit. The empty id has none.
func (b *Blobs) Read(id string, limit int) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	if _, err := io.WriteString(b.in, id+"\n"); err != nil {
		return nil, fmt.Errorf("read the object %s: %w", id, err)
	}
	header, _ := b.out.ReadString('\n')
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return nil, fmt.Errorf("git lacks the object %s", id)
	}
	content := make([]byte, min(size, limit+1))
	if _, err = io.ReadFull(b.out, content); err == nil {
		_, err = b.out.Discard(size - len(content) + 1)
	}
	if err != nil {
		return nil, fmt.Errorf("read the object %s: %w", id, err)
	}
	return content, nil
}

func (b *Blobs) text(id string) (Text, error) {
	content, err := b.Read(id, MaxTextBytes)
	return NewText(content), err
}
