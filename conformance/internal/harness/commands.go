package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// commands are what cases can use beyond testscript's own. conformance/README.md lists them.
var commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits": exits, "json": jsonField, "repo": repo, "commit": commit, "agent": agent,
	"shared": shared, "snippet": snippet, "expand": expand, "capture": capture, "promised": promised,
}

func usage(ts *testscript.TestScript, ok bool, text string) {
	if !ok {
		ts.Fatalf("usage: %s", text)
	}
}

// exits is stricter than "! exec", which accepts any failure.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) > 1, "exits CODE PROGRAM [ARG...]")
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func jsonField(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) == 2 || len(args) == 3, "[!] json FILE PATH [VALUE]")
	text := ts.ReadFile(args[0])
	documents := []string{text}
	if strings.HasPrefix(args[1], "..") { // GJSON's way to read JSON lines
		documents = strings.Split(strings.TrimSpace(text), "\n")
	}
	for _, document := range documents {
		if !gjson.Valid(document) {
			ts.Fatalf("%s is not one JSON document", args[0])
		}
	}
	field := gjson.Get(text, args[1])
	got := field.String()
	if field.Type != gjson.String {
		got = gjson.Get(field.Raw, "@ugly").Raw
	}
	if matches := field.Exists() && (len(args) == 2 || got == args[2]); matches == negated {
		ts.Fatalf("%s is %q", args[1], got)
	}
}

func repo(ts *testscript.TestScript, negated bool, args []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	commit(ts, negated, args)
}

func commit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", strings.Join(append(args, "change"), " ")))
}

func shared(ts *testscript.TestScript, _ bool, _ []string) {
	if Shared() == "" {
		ts.Value(testKey{}).(testscript.T).Skip("there is no public test data beside the repository")
	}
}

type testKey struct{}

func snippet(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "snippet PAGE TEXT FILE")
	for _, block := range Blocks(ts.ReadFile(filepath.Join(Root(), args[0]))) {
		if strings.Contains(block.Text, args[1]) {
			write(ts, args[2], block.Text)
			return
		}
	}
	ts.Fatalf("no code block of %s holds %q", args[0], args[1])
}

func expand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) > 0, "expand FILE...")
	for _, file := range args {
		write(ts, file, os.Expand(ts.ReadFile(file), ts.Getenv))
	}
}

func capture(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "capture VARIABLE PATTERN")
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if match == nil {
		ts.Fatalf("nothing matches %s", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}

func write(ts *testscript.TestScript, file, text string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(file)), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o644))
}

// Block is a fenced code block of a Markdown page.
type Block struct{ Language, Text string }

// Blocks returns a page's code blocks.
func Blocks(page string) []Block {
	var blocks []Block
	inside := false
	for line := range strings.Lines(page) {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && !inside:
			blocks, inside = append(blocks, Block{Language: language}), true
		case fence:
			inside = false
		case inside:
			blocks[len(blocks)-1].Text += line
		}
	}
	return blocks
}
