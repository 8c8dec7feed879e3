package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

var ambiguousLines = []string{
	`{"id":1,"method":"ping","method":"tools/call"}`,
	`{"id":1,"method":"ping","\u006dethod":"tools/call"}`,
	`{"id":1,"Method":"tools/call"}`,
	`{"id":1,"method":"Tools/Call"}`,
	`{"id":1,"method":"tools/call\u0000"}`,
	`{"id":1,"method":["tools/call"]}`,
	`{"id":1,"method":"tools/call","param\u017f":{"name":"a"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","Name":"b"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","ARGUMENTS":{}}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","arguments":"{}"}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"path\u0000":"a"}}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"a":[{"b":1,"b":2}]}}}`,
	`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"a":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}}}`,
	`{"id":1,"method":"tools/call","params":["a"]}`,
	`[{"id":1,"method":"ping"},{"id":2,"method":"tools/call","params":{"name":"a"}}]`,
	`[[{"id":2,"method":"tools/call"}]]`,
	`{"id":1,"method":"ping"} {"id":2,"method":"tools/call"}`,
	"{\"a\":\r{\"id\":2,\"method\":\"tools/call\"}\r}",
	`{"id":1,"result":{"tools":[],"Tools":[]}}`,
	`[{"id":1,"result":{"tools":[]}}]`,
}

func TestAmbiguousLinesAreRefused(t *testing.T) {
	for _, line := range ambiguousLines {
		messages, _, err := parse([]byte(line))
		if err == nil && messages[0].method == callTool {
			_, _, err = messages[0].call()
		}
		if err == nil {
			t.Errorf("accepted %s", line)
		}
	}
}

func TestArgumentsHaveOneSpelling(t *testing.T) {
	messages, _, err := parse([]byte(`{"method":"tools\/call","params":{"name":"a","arguments":{"z": 1.50, "a":["\u0041<",null,{}]}}}` + "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if _, got, err := messages[0].call(); err != nil || string(got) != `{"a":["A<",null,{}],"z":1.50}`+"\n" {
		t.Errorf("got %s, %v", got, err)
	}
}

// Whatever encoding/json, which ignores case and takes the last of two keys, reads as a call is read as that same call.
func FuzzParse(f *testing.F) {
	for _, line := range append(ambiguousLines, `{"id":1,"method":"tools/call","params":{"name":"a"}}`) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var lenient struct {
			Method string
			Params struct{ Name string }
		}
		messages, batch, err := parse(line)
		if reply := faults(messages, batch, invalidRequest, errNotJSON); len(reply) > 0 && !json.Valid(reply) {
			t.Fatalf("the reply %s is not JSON", reply)
		}
		if err != nil || json.Unmarshal(line, &lenient) != nil || lenient.Method != callTool {
			return
		}
		if tool, _, err := messages[0].call(); messages[0].method != callTool || err == nil && tool != lenient.Params.Name {
			t.Fatalf("read %q %q, where another reader finds a call of %q", messages[0].method, tool, lenient.Params.Name)
		}
	})
}
