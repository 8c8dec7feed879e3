package evidence_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

func TestEqualMaterialGivesEqualBytesButForTheSignature(t *testing.T) {
	m := material(t, openJournal(t, fixtureDir))
	var archives [2][]byte
	for i := range archives {
		file := write(t, m)
		tarred := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file)))))))
		// The attestation comes last, and the signature last in that.
		archives[i] = tarred[:bytes.LastIndex(tarred, []byte(bundle.AttestationFile))]
		archives[i] = append(archives[i], must(sign.ParseAttestation(unpack(file)[bundle.AttestationFile])).Statement...)
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("two bundles of the same material differ")
	}
}

// later appends events of the fixture's own, with text replaced, and returns the material of a check that holds only them.
func later(t *testing.T, replace *strings.Replacer, kinds ...string) evidence.Material {
	j := openJournal(t, fixtureDir)
	m := material(t, j)
	m.First = must(j.Head(t.Context())).Seq + 1
	must(0, j.Update(t.Context(), journal.Crash, func(tx *journal.Tx) error {
		for _, kind := range append(kinds, journal.KindProof) {
			e, _, _ := tx.Last(t.Context(), journal.Filter{Kinds: []string{kind}})
			payload := must(sjson.DeleteBytes([]byte(replace.Replace(string(e.Payload))), "cycle"))
			m.Last = must(tx.Append(t.Context(), kind, "", json.RawMessage(payload))).Seq
		}
		return nil
	}))
	m.Proof = m.Last
	return m
}

func TestALaterStretchNeitherLeaksNorNeedsEarlierWork(t *testing.T) {
	file := write(t, later(t, strings.NewReplacer()))
	if r := replayed(t, file); !r.Passed || r.Statement.Journal.Events() != 1 || r.Statement.Kind != "check" {
		t.Fatalf("%+v: %s", r.Statement, problems(r))
	}
	for name, content := range unpack(file) {
		if bytes.Contains(content, []byte("Out of context")) || bytes.Contains(content, []byte("npm unpublish the version")) {
			t.Errorf("%s tells of the earlier cycle", name)
		}
	}
}

func TestAnApprovalOlderThanTheStretchComesAlong(t *testing.T) {
	r := must(verifier().Verify(t.Context(), write(t, later(t, strings.NewReplacer(), journal.KindReceipt))))
	if !r.Passed || len(r.Approvals) != 1 || r.Approvals[0].Signature != "verified" {
		t.Errorf("%+v: %s", r.Approvals, problems(r))
	}
}

func TestWhatSlippedIntoTheJournalStaysOutOfTheBundle(t *testing.T) {
	home, token := filepath.Join(t.TempDir(), "someone"), "ghp_"+"R8kq2LmZx7VbN4tYw9CdE3fGh6JpS1uAo5Xi"
	t.Setenv("HOME", home)
	m := later(t, strings.NewReplacer(`"summary":"npm publish`, `"summary":"npm publish\n`+token+" "+home+"/x", "tests/run.sh", home+"/run.sh"), journal.KindCall)
	m.Source.Diff = []byte("diff --git a/a b/a\n@@ -1 +1 @@\n-" + token + "\n+" + home + "\n")
	file := write(t, m)
	r := replayed(t, file)
	if !r.Passed || r.Statement.Journal.Redacted != 2 || !slices.Equal(r.Statement.Redacted, []string{bundle.DiffFile, bundle.JournalFile}) {
		t.Fatalf("%+v: %s", r.Statement, problems(r))
	}
	files := unpack(file)
	files["statement"] = must(sign.ParseAttestation(files[bundle.AttestationFile])).Statement
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if bytes.Contains(files[name], []byte(token)) || bytes.Contains(files[name], []byte(home)) {
			t.Errorf("%s gives it away", name)
		}
	}
}

func TestAFailedWriteLeavesTheEarlierBundle(t *testing.T) {
	m := material(t, openJournal(t, fixtureDir))
	file := write(t, m)
	if err := evidence.Write(t.Context(), file, m, sign.Signer{}); err == nil {
		t.Fatal("it was written with no signer")
	}
	if r := must(verifier().Verify(t.Context(), file)); !r.Passed || len(must(os.ReadDir(filepath.Dir(file)))) != 1 {
		t.Errorf("got: %s", problems(r))
	}
}
