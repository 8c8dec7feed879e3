package wire

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

func TestPartOfAResponseIsNeverAReply(t *testing.T) {
	want := Response{Reply: runtimes.Reply{Stdout: "out", Stderr: "err\x00", Code: 2}}
	var message bytes.Buffer
	if err := want.Send(&message); err != nil {
		t.Fatal(err)
	}
	for n := range message.Len() {
		if got, err := ReceiveResponse(bytes.NewReader(message.Bytes()[:n])); err == nil {
			t.Errorf("%d bytes gave %+v", n, got)
		}
	}
	if got, err := ReceiveResponse(&message); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAResponseMayFollowSignsOfLife(t *testing.T) {
	want := Response{Reply: runtimes.Reply{Stdout: "out"}}
	for signs := range 40 {
		var message bytes.Buffer
		for range signs {
			_ = KeepWaiting(&message)
		}
		_ = want.Send(&message)
		if got, err := ReceiveResponse(&message); err != nil || got != want {
			t.Errorf("after %d: got %+v, %v", signs, got, err)
		}
	}
}

func FuzzARequestThatIsReadCanBeSentAgain(f *testing.F) {
	var seed bytes.Buffer
	_ = Request{Runtime: "claude", IfGoverned: true, Delivery: "d", Dir: "/", Env: []string{"A=1", "B="}, Payload: []byte("{}")}.Send(&seed)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, message []byte) {
		first, err := ReceiveRequest(bytes.NewReader(message))
		if err != nil {
			return
		}
		var again bytes.Buffer
		_ = first.Send(&again)
		second, err := ReceiveRequest(&again)
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
