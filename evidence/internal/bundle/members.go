// Package bundle is the format of evidence: its members, its statement, and how the one follows from the others.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// The members of a bundle. Rules that an amendment replaced are kept as KIND-DIGEST.json.
const (
	SumsFile        = "SHA256SUMS"
	AttestationFile = "attestation.sigstore.json"
	JournalFile     = "journal.jsonl"
	GatesFile       = "gates.json"
	GoalFile        = "goal.json"
	ProfileFile     = "profile.json"
	PoliciesFile    = "policies.json"
	ReviewFile      = "review.json"
	ApprovalsFile   = "approvals.json"
	DiffFile        = "changes.diff"
)

const (
	// MaxMemberBytes bounds each member but the journal, and each event of that.
	MaxMemberBytes = 64 << 20
	// MaxHeldBytes bounds all the members but the journal, together.
	MaxHeldBytes = 128 << 20
)

// RulesFile names the member that holds the rules with this digest. current is
// the digest of those that were in force at the end, which are in file.
func RulesFile(file, digest, current string) string {
	if digest == current {
		return file
	}
	return strings.TrimSuffix(file, ".json") + "-" + digest + ".json"
}

// Result is what evidence reads of gates.json.
type Result struct {
	Verdict   string   `json:"verdict"`
	Tree      string   `json:"tree"`
	TreeAfter string   `json:"tree_after,omitempty"`
	Staged    bool     `json:"staged,omitempty"`
	Omitted   []string `json:"omitted,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Gates     []Gate   `json:"gates"`
}

// Gate is one gate's part of a [Result].
type Gate struct {
	Name     string             `json:"name"`
	Of       string             `json:"of,omitempty"`
	Verdict  string             `json:"verdict"`
	Summary  string             `json:"summary,omitempty"`
	Reasons  []string           `json:"reasons"`
	Warnings []string           `json:"warnings,omitempty"`
	Metrics  map[string]float64 `json:"metrics"`
	Waivers  []cue.Waiver       `json:"waivers,omitempty"`
	Plugin   string             `json:"plugin"`
	SHA256   string             `json:"sha256,omitempty"`
	Evidence string             `json:"evidence,omitempty"`
	Command  *struct {
		Args []string `json:"args"`
		Tier string   `json:"tier,omitempty"`
	} `json:"command,omitempty"`
}

// Review is review.json: the last review of the cycle.
type Review struct {
	Version  int       `json:"version"`
	Reviewer string    `json:"reviewer"`
	Identity string    `json:"identity"`
	Time     time.Time `json:"time"`
	Note     string    `json:"note"`
	journal.Review
}

// approvals is approvals.json: those that were given or used, wherever in the journal they were given.
type approvals struct {
	Version   int        `json:"version"`
	Approvals []Approval `json:"approvals"`
}

// Approval is a signed grant.
type Approval struct {
	Grant     journal.Grant `json:"grant"`
	Key       string        `json:"key"`
	Signature []byte        `json:"signature"`
	// Approver is the name under which the key of an imported grant was trusted.
	Approver string `json:"approver,omitempty"`
	// Redacted is true when the grant had to be scrubbed, so that its signature no longer fits.
	Redacted bool `json:"redacted,omitempty"`
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// document encodes a member for people to read as well as programs.
func document(v any) ([]byte, error) {
	encoded, err := json.MarshalIndent(v, "", "  ")
	return append(encoded, '\n'), err
}
