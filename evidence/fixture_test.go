package evidence_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

const (
	fixtureDir    = "testdata/v1"
	fixtureBundle = fixtureDir + "/bundle.tar.gz"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixtureKey(dir, name string) sign.TrustedKey {
	return sign.TrustedKey{Owner: name, Key: must(sign.ParsePublicKey(string(must(os.ReadFile(filepath.Join(dir, name+".pub"))))))}
}

// testKey signs what the tests make themselves.
var testKey = sync.OnceValue(func() *sign.Key {
	dir := must(os.MkdirTemp("", "uah-key"))
	defer os.RemoveAll(dir)
	if _, _, err := sign.Generate(filepath.Join(dir, "test"), nil); err != nil {
		panic(err)
	}
	return must(sign.Open(context.Background(), filepath.Join(dir, "test.key"), nil))
})

func trusting() evidence.Options {
	return evidence.Options{Trust: sign.Trust{Keys: []sign.TrustedKey{fixtureKey(fixtureDir, "evidence"), {Key: testKey().Public}}}}
}

var verifier = sync.OnceValue(func() *evidence.Verifier { return must(evidence.NewVerifier(trusting())) })

func replayed(t *testing.T, file string) *evidence.Report {
	options := trusting()
	options.Replay = true
	return must(must(evidence.NewVerifier(options)).Verify(t.Context(), file))
}

func problems(r *evidence.Report) string {
	var lines []string
	for _, fault := range r.Faults {
		lines = append(lines, fault.Error())
	}
	for _, reason := range r.Reasons {
		lines = append(lines, reason.Rule+": "+reason.Message)
	}
	return strings.Join(lines, "\n")
}

func unpack(file string) map[string][]byte {
	files := map[string][]byte{}
	must(archive.Read(bytes.NewReader(must(os.ReadFile(file))), func(name string, _ int64, content io.Reader) (err error) {
		files[name], err = io.ReadAll(content)
		return err
	}))
	return files
}

func pack(dir string, files map[string][]byte) string {
	var members []archive.Member
	for _, name := range slices.Sorted(maps.Keys(files)) {
		members = append(members, archive.Holding(name, files[name]))
	}
	file := filepath.Join(dir, "packed.tar.gz")
	return must(file, archive.Write(file, members, time.Unix(1, 0)))
}

func openJournal(t *testing.T, dir string) *journal.Journal {
	packed := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "journal.db.gz"))))))
	file := filepath.Join(t.TempDir(), "journal.db")
	j := must(journal.Open(t.Context(), must(file, os.WriteFile(file, must(io.ReadAll(packed)), 0o600))))
	t.Cleanup(func() { j.Close() })
	return j
}

// material is what the fixture's bundle was made from.
func material(t *testing.T, j *journal.Journal) evidence.Material {
	r := must(verifier().Verify(t.Context(), fixtureBundle))
	s := r.Statement
	m := evidence.Material{Journal: j.Reader, First: s.Journal.After.Seq + 1, Last: s.Journal.Head.Seq, Proof: s.Journal.Proof, Source: s.Source, UAH: s.UAH}
	m.Source.Diff = r.Contents.Files["changes.diff"]
	return m
}

func write(t *testing.T, m evidence.Material) string {
	file := filepath.Join(t.TempDir(), "bundle.tar.gz")
	return must(file, evidence.Write(t.Context(), file, m, sign.Signer{Key: testKey()}))
}

func TestEvidenceOfEveryEarlierVersionStillOpens(t *testing.T) {
	dirs := must(filepath.Glob("testdata/v*"))
	if len(dirs) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, dir := range dirs {
		r := must(must(evidence.NewVerifier(evidence.Options{
			Trust: sign.Trust{Keys: []sign.TrustedKey{fixtureKey(dir, "evidence")}}, Approvers: []sign.TrustedKey{fixtureKey(dir, "approver")}, Replay: true,
		})).Verify(t.Context(), filepath.Join(dir, "bundle.tar.gz")))
		if !r.Passed {
			t.Fatalf("%s: %s", dir, problems(r))
		}
		for _, subject := range []string{"tool", "transition", "gate"} {
			if r.Replay.Decisions[subject] == 0 {
				t.Errorf("%s: no %s decision was replayed", dir, subject)
			}
		}
		if len(r.Approvals) != 1 || r.Approvals[0].TrustedAs != "approver" || r.Approvals[0].Uses != 1 || !r.Approvals[0].InProfile {
			t.Errorf("%s: the approvals are %+v", dir, r.Approvals)
		}
		if err := evidence.WriteHTML(io.Discard, r); err != nil {
			t.Errorf("%s: %v", dir, err)
		}
		if head := must(openJournal(t, dir).Verify(t.Context())); head.Seq < r.Statement.Journal.Head.Seq {
			t.Errorf("%s: the journal ends at event %d", dir, head.Seq)
		}
	}
}

func TestTheTimelineGivesEachStateToWhoActedInIt(t *testing.T) {
	var got []string
	for _, stay := range must(verifier().Verify(t.Context(), fixtureBundle)).Timeline() {
		got = append(got, stay.Worker+" "+stay.State+strings.Repeat("!", stay.Refused))
	}
	want := "claude inspect, claude plan, claude design, claude implement!!, claude test, claude correction, claude paused, codex correction, " +
		"codex implement, codex test, codex verify, gemini review, codex document, codex capitalise, codex closed"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %s", strings.Join(got, ", "))
	}
}

// The published schema is open to later fields. Here it is closed, so that none goes undescribed.
func TestThePublishedSchemaDescribesThePredicate(t *testing.T) {
	var schema jsonschema.Schema
	closed := strings.ReplaceAll(evidence.Schema, `"properties":`, `"additionalProperties": false, "properties":`)
	resolved := must(must(&schema, json.Unmarshal([]byte(closed), &schema)).Resolve(nil))
	for _, file := range []string{fixtureBundle, write(t, material(t, openJournal(t, fixtureDir)))} {
		var statement struct{ Predicate map[string]any }
		must(0, json.Unmarshal(must(sign.ParseAttestation(unpack(file)["attestation.sigstore.json"])).Statement, &statement))
		if err := resolved.Validate(statement.Predicate); err != nil {
			t.Error(err)
		}
		if statement.Predicate["verdict"] = "fine"; resolved.Validate(statement.Predicate) == nil {
			t.Error("the schema accepts any verdict")
		}
	}
}
