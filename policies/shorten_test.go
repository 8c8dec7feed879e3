package policies

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/universal-agent-harness/uah/internal/own"
)

func TestLongTextIsCutAtACharacter(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	record := Record{Subject: "gate", Decision: Decision{Deny: []Reason{{Rule: long, Message: long, Next: long}}}}
	got := record.Shortened(own.Key{}).Deny[0]
	if got.size() > maxRuleID+maxMessage+maxNext+reasonFrame || !utf8.ValidString(got.Message) || !strings.HasSuffix(got.Message, "(cut from 2097152 bytes)") {
		t.Errorf("got %.200v", got)
	}
	if record.Decision.Deny[0].Message != long {
		t.Error("the record was changed")
	}
}

func TestManyReasonsLeaveRoomForEveryRule(t *testing.T) {
	record := Record{Subject: "tool", Decision: Decision{Outcome: Ask}}
	for i := range 5000 {
		record.Decision.Ask = append(record.Decision.Ask, Reason{Rule: "many", Message: fmt.Sprint("reason ", i), Level: 3})
	}
	record.Decision.Ask = append(record.Decision.Ask, Reason{Rule: "other", Message: strings.Repeat("x", 100)})
	short := record.Shortened(own.Key{})
	n := len(short.Ask)
	if short.Outcome != Ask || short.Ask[n-2].Rule != "other" || !strings.HasPrefix(short.Ask[n-1].Message, fmt.Sprint("And ", 5001-(n-1), " more")) {
		t.Errorf("%d reasons, ending in %v", n, short.Ask[n-2:])
	}
	if again := (Record{Subject: "tool", Decision: short}).Shortened(own.Key{}); !reflect.DeepEqual(again, short) {
		t.Error("a shortened decision was shortened again")
	}
	if record.Subject = "gate"; len(record.Shortened(own.Key{}).Ask) != 5001 {
		t.Error("a gate's reasons were left out")
	}
}

func TestAnErrorThatQuotesALongValueIsCut(t *testing.T) {
	_, err := doorSet(t, rule(`deny contains numbers.range(1, 20000)`)).Decide(t.Context(), "door", map[string]any{"floor": 1})
	if err == nil || len(err.Error()) > 2*maxMessage {
		t.Errorf("got %.200v", err)
	}
}
