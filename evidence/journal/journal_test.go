package journal

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func openAt(t *testing.T, file string) *Journal {
	j, err := Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

func add(t *testing.T, j *Journal, kind, key string, payload any) {
	if err := j.Update(t.Context(), Crash, func(tx *Tx) error {
		_, err := tx.Append(t.Context(), kind, key, payload)
		return err
	}); err != nil {
		t.Error(err)
	}
}

func TestRacingWritersMakeOneChain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "odd ?#% name.db")
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			j := openAt(t, file)
			for i := range 10 {
				add(t, j, "call", "", i)
			}
		})
	}
	writers.Wait()
	if head, err := openAt(t, file).Verify(t.Context()); err != nil || head.Seq != 80 {
		t.Errorf("got %v, %v", head, err)
	}
}

func TestDamageIsFoundWhereItIs(t *testing.T) {
	for statement, want := range map[string]int64{
		"UPDATE events SET payload = '9' WHERE seq = 2":  2,
		"UPDATE events SET payload = NULL WHERE seq = 2": 2,
		"UPDATE events SET kind = 'x' WHERE seq = 3":     3,
		"DELETE FROM events WHERE seq = 1":               1,
		"UPDATE events SET seq = 0 WHERE seq = 2; UPDATE events SET seq = 2 WHERE seq = 3; UPDATE events SET seq = 3 WHERE seq = 0": 2,
	} {
		j := openAt(t, filepath.Join(t.TempDir(), "j.db"))
		for i := range 3 {
			add(t, j, "call", "", i)
		}
		if _, err := j.db.Exec(statement); err != nil {
			t.Fatal(err)
		}
		_, err := j.Verify(t.Context())
		if damage, _ := errors.AsType[Damage](err); damage.Seq != want {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestAFailedUpdateLeavesNothing(t *testing.T) {
	j := openAt(t, filepath.Join(t.TempDir(), "j.db"))
	refused := errors.New("refused")
	err := j.Update(t.Context(), PowerLoss, func(tx *Tx) error {
		_, err := tx.Append(t.Context(), "call", "a", 1)
		return errors.Join(err, refused)
	})
	add(t, j, "call", "b", 2)
	add(t, j, "proof", "b", 3)
	e, found, _ := j.Last(t.Context(), Filter{Kinds: []string{"call"}, Key: "b"})
	if !errors.Is(err, refused) || !found || e.Seq != 1 || string(e.Payload) != "2" {
		t.Errorf("got %v, then %+v", err, e)
	}
}

func TestRulesAreCheckedAgainstTheirDigest(t *testing.T) {
	j := openAt(t, filepath.Join(t.TempDir(), "j.db"))
	rules := []byte("package a")
	for range 2 {
		if err := j.Update(t.Context(), Crash, func(tx *Tx) error { return tx.KeepRules(t.Context(), digest(rules), rules) }); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := j.Rules(t.Context(), digest(rules)); err != nil || string(got) != "package a" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := j.db.Exec("UPDATE rules SET content = 'package b'"); err != nil {
		t.Fatal(err)
	}
	if _, err := j.Rules(t.Context(), digest(rules)); err == nil {
		t.Error("changed rules were returned")
	}
}

func TestANewerJournalIsRefusedByName(t *testing.T) {
	file := filepath.Join(t.TempDir(), "j.db")
	if _, err := openAt(t, file).db.Exec("PRAGMA user_version = 2"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), file); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestACallThatWasGivenUpOnIsNotRecorded(t *testing.T) {
	j := openAt(t, filepath.Join(t.TempDir(), "j.db"))
	ctx, giveUp := context.WithCancel(t.Context())
	err := j.Update(ctx, Crash, func(tx *Tx) error {
		defer giveUp()
		_, err := tx.Append(ctx, "call", "", 1)
		return errors.Join(err, tx.KeepRules(ctx, digest([]byte("a")), []byte("a")))
	})
	if head, _ := j.Head(t.Context()); !errors.Is(err, context.Canceled) || head.Seq != 0 {
		t.Errorf("got %v, and %d events", err, head.Seq)
	}
	// What was rolled back must not be taken for stored.
	if err := j.Update(t.Context(), Crash, func(tx *Tx) error { return tx.KeepRules(t.Context(), digest([]byte("a")), []byte("a")) }); err != nil {
		t.Fatal(err)
	}
	if _, err := j.Rules(t.Context(), digest([]byte("a"))); err != nil {
		t.Error(err)
	}
}

func BenchmarkVerify(b *testing.B) {
	const events = 50_000
	j, err := Open(b.Context(), filepath.Join(b.TempDir(), "j.db"))
	if err != nil {
		b.Fatal(err)
	}
	defer j.Close()
	payload := strings.Repeat("as long as a call's ", 55)
	if err := j.Update(b.Context(), Crash, func(tx *Tx) (err error) {
		for i := 0; i < events && err == nil; i++ {
			_, err = tx.Append(b.Context(), "call", "", payload)
		}
		return err
	}); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if head, err := j.Verify(b.Context()); err != nil || head.Seq != events {
			b.Fatal(head, err)
		}
	}
}

func TestTheHashIsTheDocumentedOne(t *testing.T) {
	if got, want := (Event{Seq: 12, Kind: "call", Previous: "p", Digest: "d"}).link(), digest([]byte("12\ncall\np\nd\n")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyARecordedPruneExcusesAMissingPayload(t *testing.T) {
	for statement, want := range map[string]int64{
		"SELECT 1": 0,
		"UPDATE events SET payload = NULL WHERE seq = 2":                                     2, // of a kind that stays
		"UPDATE events SET payload = NULL WHERE seq = 4":                                     4, // after the stretch
		`UPDATE events SET payload = replace(payload, '"last":3', '"last":4')`:               5,
		"UPDATE events SET digest = (SELECT digest FROM events WHERE seq = 2) WHERE seq = 1": 1,
		"DELETE FROM events WHERE seq = 5":                                                   1,
	} {
		j := openAt(t, filepath.Join(t.TempDir(), "j.db"))
		for i, kind := range []string{KindCall, KindMemory, KindCall, KindCall} {
			add(t, j, kind, "", i)
		}
		plan, err := j.PlanPrune(t.Context(), time.Now(), 3)
		if err == nil {
			_, err = j.Prune(t.Context(), plan)
		}
		if _, failed := j.db.Exec(statement); err != nil || failed != nil || plan.Events != 2 {
			t.Fatal(plan, err, failed)
		}
		_, err = j.Verify(t.Context())
		if damage, _ := errors.AsType[Damage](err); damage.Seq != want {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
