package evidence_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/sjson"
	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

func TestAFlippedBitInAnyMemberIsNamed(t *testing.T) {
	honest, dir := unpack(fixtureBundle), t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		files := maps.Clone(honest)
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(files))).Draw(rt, "member")
		files[name] = slices.Clone(files[name])
		files[name][rapid.IntRange(0, len(files[name])-1).Draw(rt, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(rt, "bit")
		r, err := verifier().Verify(t.Context(), pack(dir, files))
		if err != nil || r.Authentic || r.Passed || !strings.Contains(problems(r), name+":") {
			rt.Fatalf("%v %+v", err, r)
		}
	})
}

// No checksum covers the attestation, so each of its bytes must matter by itself.
func TestEveryByteOfTheAttestationCounts(t *testing.T) {
	honest := unpack(fixtureBundle)[bundle.AttestationFile]
	for i := range honest {
		// The middle of the payload is plainly signed.
		if i > 400 && i < len(honest)-400 {
			continue
		}
		for _, bit := range []byte{1, 2, 32} {
			changed := slices.Clone(honest)
			changed[i] ^= bit
			if a, err := sign.ParseAttestation(changed); err == nil {
				if _, err := a.Verify(trusting().Trust, time.Now()); err == nil {
					t.Errorf("byte %d can become %q", i, changed[i])
				}
			}
		}
	}
}

// forgery is a bundle in the hands of a trusted signer who lies.
type forgery struct {
	files     map[string][]byte
	predicate bundle.Predicate
	events    []journal.Event
	// restate changes the statement before it is signed.
	restate func(statement []byte) []byte
}

func (f *forgery) set(file, path string, value any) {
	f.files[file] = must(sjson.SetBytes(f.files[file], path, value))
}

// edit changes the first event that holds text, and mends the chain after it.
func (f *forgery) edit(text string, fields map[string]any) {
	i := slices.IndexFunc(f.events, func(e journal.Event) bool { return bytes.Contains(e.Payload, []byte(text)) })
	for path, value := range fields {
		f.events[i].Payload = must(sjson.SetBytes(f.events[i].Payload, path, value))
	}
	for ; i < len(f.events); i++ {
		e := &f.events[i]
		e.Previous, e.Digest = f.events[i-1].Hash, fmt.Sprintf("%x", sha256.Sum256(e.Payload))
		e.Hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d\n%s\n%s\n%s\n", e.Seq, e.Kind, e.Previous, e.Digest)))
		f.predicate.Journal.Head.Hash = e.Hash
	}
}

func forge(t *testing.T, change func(*forgery)) string {
	f := &forgery{files: unpack(fixtureBundle), predicate: *must(verifier().Verify(t.Context(), fixtureBundle)).Statement, restate: slices.Clone[[]byte]}
	for e, err := range bundle.Events(bytes.NewReader(f.files[bundle.JournalFile])) {
		f.events = append(f.events, must(e, err).Event)
	}
	change(f)
	f.files[bundle.JournalFile] = nil
	for _, e := range f.events {
		f.files[bundle.JournalFile] = append(append(f.files[bundle.JournalFile], must(json.Marshal(e))...), '\n')
	}
	delete(f.files, bundle.SumsFile)
	delete(f.files, bundle.AttestationFile)
	f.predicate.Members = archive.Sums{}
	for name, content := range f.files {
		f.predicate.Members[name] = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	f.files[bundle.SumsFile] = f.predicate.Members.Text()
	f.files[bundle.AttestationFile] = must(sign.Signer{Key: testKey()}.Attest(t.Context(), f.restate(must(f.predicate.Statement()))))
	return pack(t.TempDir(), f.files)
}

func restating(path string, value any) func(*forgery) {
	return func(f *forgery) { f.restate = func(s []byte) []byte { return must(sjson.SetBytes(s, path, value)) } }
}

func TestATrustedSignerCannotSayOtherThanTheContents(t *testing.T) {
	if r := must(verifier().Verify(t.Context(), forge(t, func(*forgery) {}))); !r.Passed {
		t.Fatalf("signing the truth again fails: %s", problems(r))
	}
	for want, change := range map[string]func(*forgery){
		`predicate type is "https://slsa.dev/provenance/v1"`: restating("predicateType", "https://slsa.dev/provenance/v1"),
		"its subject is the tree":                            restating("subject.1.digest.gitTree", strings.Repeat("0", 40)),
		"not the one that attestation.sigstore.json signs":   restating("subject.0.name", "other"),
		`statement's "calls"`:                                func(f *forgery) { f.predicate.Calls.Denied = 0 },
		`statement's "cycle"`:                                func(f *forgery) { f.predicate.Cycle.Reviewer = "somebody" },
		`statement's "kind"`:                                 func(f *forgery) { f.events = f.events[:len(f.events)-1] },
		`statement's "journal"`:                              func(f *forgery) { f.events = f.events[1:] },
		"event 6: it is missing":                             func(f *forgery) { f.events = slices.Delete(f.events, 5, 6) },
		"event 4: its payload was changed":                   func(f *forgery) { f.events[3].Payload = []byte("{}") },
		"gates.json: it is about the tree":                   func(f *forgery) { f.predicate.Source.Tree = strings.Repeat("0", 40) },
		"closed on other code":                               func(f *forgery) { f.predicate.Source.Commit = strings.Repeat("0", 40) },
		"gates.json: it is not the result":                   func(f *forgery) { f.set("gates.json", "gates.0.summary", "better") },
		"goal.json: it does not hold the rules":              func(f *forgery) { f.set("goal.json", "outcome", "less") },
		"policies.json: it is missing":                       func(f *forgery) { delete(f.files, "policies.json") },
		"review.json: it is not the review":                  func(f *forgery) { f.set("review.json", "note", "Splendid.") },
		"the signature of approval":                          func(f *forgery) { f.set("approvals.json", "approvals.0.grant.text", "anything") },
		"is in the journal, but not here":                    func(f *forgery) { f.set("approvals.json", "approvals", []any{}) },
		"is said to pass, but the journal holds no such decision": func(f *forgery) {
			proof := f.events[f.predicate.Journal.Proof-1]
			f.edit(string(proof.Payload), map[string]any{"decided.0.decision.outcome": "deny"})
		},
	} {
		if r := must(verifier().Verify(t.Context(), forge(t, change))); r.Authentic || !strings.Contains(problems(r), want) {
			t.Errorf("want %s, got: %s", want, problems(r))
		}
	}
}

func TestReplayFindsADecisionThatThePoliciesDoNotGive(t *testing.T) {
	for want, fields := range map[string]map[string]any{
		"records the tool decision allow, but its policies give deny": {
			"outcome": "allow", "decided.0.decision.outcome": "allow", "decided.0.decision.deny": nil,
		},
		"nobody approved the call": {"outcome": "allow"},
	} {
		file := forge(t, func(f *forgery) {
			f.edit("src/billing/plans.py", fields)
			f.predicate.Calls.Denied--
			f.predicate.Calls.Allowed++
		})
		if r := must(verifier().Verify(t.Context(), file)); !r.Passed {
			t.Fatalf("only a replay can tell, yet: %s", problems(r))
		}
		if r := replayed(t, file); !r.Authentic || r.Passed || r.Replay.Different != 1 || !strings.Contains(problems(r), want) {
			t.Errorf("want %s, got: %s", want, problems(r))
		}
	}
}

func TestReplayNeverReachesTheNetwork(t *testing.T) {
	r := replayed(t, forge(t, func(f *forgery) {
		f.predicate.Redacted = []string{"policies.json"}
		f.set("policies.json", `layers.0.files.builtin/tool/net\.rego`, "package uah.builtin.tool\n\nfetched := http.send({})\n")
	}))
	if r.Passed || !strings.Contains(problems(r), "http.send is not available") {
		t.Errorf("got: %s", problems(r))
	}
}

func TestANewerBundleIsRefusedByName(t *testing.T) {
	file := forge(t, func(f *forgery) { f.predicate.Version = 2 })
	if _, err := verifier().Verify(t.Context(), file); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("got %v", err)
	}
	wary := must(evidence.NewVerifier(evidence.Options{Trust: sign.Trust{Keys: trusting().Trust.Keys[:1]}}))
	if r, err := wary.Verify(t.Context(), file); err != nil || r.Verdict() != "not authentic" {
		t.Errorf("a stranger's word on the version counts: %v", err)
	}
}

func TestWithNoTrustNothingIsAuthentic(t *testing.T) {
	r := must(must(evidence.NewVerifier(evidence.Options{})).Verify(t.Context(), fixtureBundle))
	if r.Authentic || r.Passed || r.Verdict() != "not checked" {
		t.Errorf("got %s", r.Verdict())
	}
}

func FuzzMembers(f *testing.F) {
	honest := unpack(fixtureBundle)
	names := slices.Sorted(maps.Keys(honest))
	for i, name := range names {
		f.Add(uint8(i), honest[name][:min(len(honest[name]), 5000)])
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		files, name := maps.Clone(honest), names[int(which)%len(names)]
		files[name] = content
		r, err := verifier().Verify(t.Context(), pack(t.TempDir(), files))
		if err == nil && r.Authentic && !bytes.Equal(content, honest[name]) && name != bundle.AttestationFile {
			t.Errorf("%s can be replaced", name)
		}
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(must(os.ReadFile(pack(f.TempDir(), map[string][]byte{bundle.SumsFile: nil, bundle.JournalFile: []byte(`{"seq":1,"payload":{}}`)}))))
	f.Fuzz(func(t *testing.T, content []byte) {
		file := filepath.Join(t.TempDir(), "fuzz.tar.gz")
		if r, err := verifier().Verify(t.Context(), must(file, os.WriteFile(file, content, 0o600))); err == nil && r.Authentic {
			t.Error("it is authentic")
		}
	})
}
