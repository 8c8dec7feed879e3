package confine

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"syscall"
)

// order is what the supervisor needs to start a command.
type order struct {
	Tier      Tier
	Landlock  int
	State     string
	Path      string
	Args, Env []string
	Plan      Plan // Its paths travel as Layout.
	Layout    layout
}

// request is what the caller asks while the command runs.
type request struct {
	Signal syscall.Signal
	Accept []string
}

// report tells that the command could not start, has started or has ended.
type report struct {
	Failure string
	Errno   syscall.Errno
	Pid     int
	Status  syscall.WaitStatus
	Jobs    bool
	Denials []Denial
	Moved   []Move
}

// line joins the caller to the supervisor, which is the same program.
// JSON would damage arguments and paths that are not UTF-8, and gob would slow every start of uah-hook.
type line struct {
	file *os.File
	in   *bufio.Reader
}

func newLine(fd int) *line {
	file := os.NewFile(uintptr(fd), "line")
	return &line{file, bufio.NewReader(file)}
}

func (l *line) close() { l.file.Close() }

func (l *line) sendOrder(o order) error     { return l.send(o.fields) }
func (l *line) sendReport(r report) error   { return l.send(r.fields) }
func (l *line) sendRequest(r request) error { return l.send(r.fields) }

func (l *line) receiveOrder() (o order, err error) {
	err = l.receive(o.fields)
	return o, err
}

func (l *line) receiveReport() (r report, err error) {
	err = l.receive(r.fields)
	return r, err
}

func (l *line) receiveRequest() (r request, err error) {
	err = l.receive(r.fields)
	return r, err
}

func (l *line) send(fields func(*coder)) error {
	var c coder
	fields(&c)
	_, err := l.file.Write(c.out)
	return err
}

func (l *line) receive(fields func(*coder)) error {
	c := coder{in: l.in}
	fields(&c)
	return c.err
}

func (o *order) fields(c *coder) {
	text(c, &o.Tier)
	number(c, &o.Landlock)
	text(c, &o.State)
	text(c, &o.Path)
	list(c, &o.Args, text)
	list(c, &o.Env, text)
	number(c, &o.Plan.Network)
	list(c, &o.Plan.Ports, number)
	truth(c, &o.Plan.Loopback)
	text(c, &o.Plan.Session)
	truth(c, &o.Plan.EndJobs)
	list(c, (*[]place)(&o.Layout), func(c *coder, p *place) {
		text(c, &p.path)
		number(c, &p.marks)
	})
}

func (r *request) fields(c *coder) {
	number(c, &r.Signal)
	list(c, &r.Accept, text)
}

func (r *report) fields(c *coder) {
	text(c, &r.Failure)
	number(c, &r.Errno)
	number(c, &r.Pid)
	number(c, &r.Status)
	truth(c, &r.Jobs)
	list(c, &r.Moved, func(c *coder, m *Move) {
		text(c, &m.From)
		text(c, &m.To)
	})
	list(c, &r.Denials, func(c *coder, d *Denial) {
		text(c, &d.Kind)
		text(c, &d.Target)
		number(c, &d.Count)
	})
}

// coder reads each field that it is shown if it has an input, and otherwise writes it.
type coder struct {
	in  *bufio.Reader
	out []byte
	err error
}

func number[N ~int | ~uint32 | ~uintptr](c *coder, n *N) {
	if c.in == nil {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
	} else if c.err == nil {
		var read uint64
		read, c.err = binary.ReadUvarint(c.in)
		*n = N(read)
	}
}

func truth(c *coder, b *bool) {
	n := 0
	if *b {
		n = 1
	}
	number(c, &n)
	*b = n == 1
}

func text[S ~string](c *coder, s *S) {
	size := len(*s)
	number(c, &size)
	if c.in == nil {
		c.out = append(c.out, *s...)
	} else if c.err == nil {
		read := make([]byte, size)
		_, c.err = io.ReadFull(c.in, read)
		*s = S(read)
	}
}

func list[T any](c *coder, items *[]T, item func(*coder, *T)) {
	size := len(*items)
	number(c, &size)
	if c.in != nil && c.err == nil && size > 0 {
		*items = make([]T, size)
	}
	for i := range *items {
		item(c, &(*items)[i])
	}
}
