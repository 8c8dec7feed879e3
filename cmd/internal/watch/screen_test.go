package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/internal/watched"
)

func sized(t *testing.T, width, height int) *screen {
	s := &screen{ctx: t.Context()}
	s.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return s
}

// keys drops what they start, so nothing is signed and no page settles.
func (s *screen) keys(text string) {
	for _, r := range text {
		s.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func waitingFor(texts ...string) []watched.Worktree {
	worktree := watched.Worktree{Root: "/nowhere"}
	for _, text := range texts {
		id := text[:1]
		worktree.Requests = append(worktree.Requests, watched.Request{ID: id, Digest: id, Kind: "call", Time: time.Unix(int64(id[0]), 0), Summary: text, Text: text})
	}
	return []watched.Worktree{worktree}
}

func TestTheCursorStaysOnItsRequestOrOnNothing(t *testing.T) {
	s := sized(t, 80, 24)
	s.Update(waitingFor("a"))
	s.Update(waitingFor("a", "b"))
	if s.keys("a"); !strings.HasPrefix(s.page.title, "Request a:") {
		t.Fatalf("opened %q", s.page.title)
	}
	s.page.read = true
	s.Update(waitingFor("b"))
	if s.keys("yw"); s.busy || s.question != nil {
		t.Error("a request that no longer waits took a yes")
	}
	if s.keys("qar"); s.page != nil || s.question != nil {
		t.Error("a key acted on the request that took its place")
	}
	if s.keys("ja"); !strings.HasPrefix(s.page.title, "Request b:") {
		t.Errorf("opened %q", s.page.title)
	}
}

func TestAYesWaitsUntilThePageHasSettled(t *testing.T) {
	s := sized(t, 80, 24)
	s.Update(waitingFor("a"))
	if s.keys("ayw"); s.busy || s.question != nil {
		t.Fatal("keys that were typed ahead approved")
	}
	s.page.read = true
	if s.keys("y"); !s.busy {
		t.Error("a settled page took no yes")
	}
}

func TestARequestThatCannotBeShownTakesNoYes(t *testing.T) {
	s, worktrees := sized(t, 80, 24), waitingFor("a")
	worktrees[0].Requests[0].Partial = "it was pruned"
	s.Update(worktrees)
	s.keys("a")
	s.page.read = true
	if s.keys("y"); s.busy {
		t.Error("it took a yes")
	}
}

func TestAPageSettlesOnlyOnceEveryWordHasBeenOnTheScreen(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var text strings.Builder
		unseen := map[string]bool{}
		for i := range rapid.IntRange(1, 300).Draw(r, "words") {
			word := fmt.Sprintf("w%dw", i)
			unseen[word] = true
			text.WriteString(word + rapid.SampledFrom([]string{" ", " ", " ", "\n", "\n\n\n"}).Draw(r, "gap"))
		}
		s := sized(t, 80, 24)
		s.Update(waitingFor(text.String()))
		s.keys("a")
		for range 40 {
			for word := range strings.FieldsSeq(s.View().Content) {
				delete(unseen, strings.TrimSuffix(word, `\x20`))
			}
			if s.page.settling && len(unseen) > 0 {
				r.Fatalf("these were never shown: %v", unseen)
			}
			if key := rapid.SampledFrom([]string{" ", " ", "j", "k", "b", "g", "G", ""}).Draw(r, "key"); key != "" {
				s.keys(key)
			} else {
				s.Update(tea.WindowSizeMsg{Width: rapid.IntRange(30, 120).Draw(r, "width"), Height: rapid.IntRange(8, 40).Draw(r, "height")})
			}
		}
	})
}

func TestNoRecordedTextLeavesItsRowAtAnySize(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := anyText().Draw(r, "text")
		worktree := watched.Worktree{Root: "/" + text}
		for i := range rapid.IntRange(0, 12).Draw(r, "sessions") {
			id := fmt.Sprint(i, text)
			worktree.Sessions = append(worktree.Sessions, watched.Session{
				ID: id, Runtime: text, Tier: text, Gates: map[string]string{text: text}, Halt: &watched.Halt{By: text, Reason: text},
				LastCall: watched.Call{Tool: text, Summary: text},
			})
			worktree.Requests = append(worktree.Requests, watched.Request{
				ID: id, Digest: id, Kind: text, Session: id, Worker: text, Summary: text, Text: text, Programs: []string{text},
				Effects: []watched.Effect{{Kind: text, Subjects: []string{text}}}, Reasons: []watched.Reason{{Rule: text, Message: text}},
			})
		}
		width, height := rapid.IntRange(leastWidth, 130).Draw(r, "width"), rapid.IntRange(leastHeight, 50).Draw(r, "height")
		s := sized(t, width, height)
		s.Update([]watched.Worktree{worktree, {Root: "/broken", Fault: text}})
		for _, keys := range []string{"", "a", "q!", "q?", "qG", "h"} {
			s.keys(keys)
			rows := strings.Split(s.View().Content, "\n")
			for _, row := range rows {
				if ansi.StringWidth(row) > width || strings.ContainsFunc(row, func(r rune) bool { return unicode.Is(unicode.C, r) }) {
					r.Fatalf("after %q, at width %d: %q", keys, width, row)
				}
			}
			if len(rows) != height {
				r.Fatalf("after %q there are %d rows, want %d", keys, len(rows), height)
			}
			if keys == "qG" && len(worktree.Sessions) > 0 && !strings.Contains(s.View().Content, "\n> ") {
				r.Fatalf("the cursor is out of sight:\n%s", s.View().Content)
			}
		}
	})
}
