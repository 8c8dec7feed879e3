package bundle

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/scrub"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/cijob"
)

// Material is what a bundle is made from.
type Material struct {
	Journal journal.Reader
	// First and Last are the stretch of the journal. If Last closes a cycle, the bundle is a closure's.
	First, Last int64
	// Proof is the event, within the stretch, that holds the gates' result.
	Proof  int64
	Source tree.Source
	// Goal is the JSON of a check's goal, if it has one. A closure's comes from the journal.
	Goal []byte
	// UAH is the version of this program.
	UAH string
	// CI is the job that signs, if one does.
	CI cijob.Job
}

type builder struct {
	Material
	Contents
	scrubber *scrub.Scrubber
	// policies are the digests of every set that decided something.
	policies map[string]bool
	redacted []string
}

// Write signs a bundle and puts it in file, whole or not at all.
func Write(ctx context.Context, file string, material Material, signer sign.Signer) error {
	spool, err := os.CreateTemp("", "uah-journal-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	b := &builder{Material: material, Contents: Contents{Files: map[string][]byte{}}, scrubber: scrub.New(), policies: map[string]bool{}}
	events, err := b.export(ctx, spool)
	if err != nil {
		return err
	}
	if b.Story, err = ReadStory(events.Open()); err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	predicate, err := b.gather(ctx)
	if err != nil {
		return err
	}
	members, err := b.list(events, &predicate)
	if err != nil {
		return err
	}
	// Signing what verify would refuse helps nobody.
	check := Bundle{Contents: b.Contents, Predicate: &predicate}
	if check.checkAgreement(); len(check.Faults) > 0 {
		return check.Faults[0]
	}
	statement, err := predicate.Statement()
	if err != nil {
		return err
	}
	attestation, err := signer.Attest(ctx, statement)
	if err != nil {
		return err
	}
	members = append(members, archive.Holding(SumsFile, predicate.Members.Text()), archive.Holding(AttestationFile, attestation))
	return archive.Write(file, members, predicate.Time)
}

// export writes the stretch to spool, and takes the gates' result from it.
func (b *builder) export(ctx context.Context, spool *os.File) (archive.Member, error) {
	out := bufio.NewWriterSize(spool, 256<<10)
	var line []byte
	var size int64
	var head journal.Head
	for stored, err := range b.Journal.Events(ctx, journal.Filter{After: b.First - 1, Pruned: true}) {
		if size == 0 {
			head = journal.Head{Seq: b.First - 1, Hash: stored.Previous}
		}
		if err == nil {
			err = head.Follow(stored)
		}
		if err != nil {
			return archive.Member{}, err
		}
		e := Event{Event: stored}
		e.Payload, e.Redacted = b.scrubber.JSON(stored.Payload)
		for _, rules := range gjson.GetBytes(e.Payload, "decided.#.rules").Array() {
			b.policies[rules.Str] = true
		}
		if e.Seq == b.Proof {
			if b.Files[GatesFile], err = document(json.RawMessage(gjson.GetBytes(e.Payload, "result").Raw)); err != nil {
				return archive.Member{}, fmt.Errorf("event %d is not a run of the gates", e.Seq)
			}
		}
		line = e.appendLine(line[:0])
		size += int64(len(line))
		if _, err := out.Write(line); err != nil || e.Seq == b.Last {
			return archive.Member{Name: JournalFile, Content: io.NewSectionReader(spool, 0, size)}, errors.Join(err, out.Flush())
		}
	}
	return archive.Member{}, fmt.Errorf("the journal ends before event %d", b.Last)
}

// gather makes every member but the journal, and the predicate but for their digests.
func (b *builder) gather(ctx context.Context) (Predicate, error) {
	diff, redacted := b.scrubber.Diff(b.Source.Diff)
	b.add(DiffFile, diff, redacted)
	if b.Story.Stretch.Redacted > 0 {
		b.redacted = append(b.redacted, JournalFile)
	}
	goal, err := b.addRules(ctx)
	if err == nil {
		err = b.addApprovals(ctx)
	}
	if review := b.Story.review(); err == nil && review != nil {
		b.Files[ReviewFile], err = document(review)
	}
	if err == nil {
		err = b.decode()
	}
	if err != nil {
		return Predicate{}, err
	}
	summary, err := b.summarise(b.Proof, goal)
	source := b.Source
	source.Repository, source.LeftOut = b.scrubber.Text(source.Repository), slices.Clone(source.LeftOut)
	for i, glob := range source.LeftOut {
		source.LeftOut[i] = b.scrubber.Text(glob)
	}
	job := b.CI
	for _, text := range []*string{&job.Repository, &job.Workflow, &job.Run, &job.Ref, &job.PullRequest, &job.Actor} {
		*text = b.scrubber.Text(*text)
	}
	slices.Sort(b.redacted)
	return Predicate{Version: Version, Summary: summary, UAH: b.UAH, Source: source, CI: job, Redacted: slices.Compact(b.redacted)}, err
}

func (b *builder) add(name string, content []byte, redacted bool) {
	if b.Files[name] = content; redacted {
		b.redacted = append(b.redacted, name)
	}
}

// addRules adds every goal, profile and set of policies that was in force, and returns the digest of the last goal.
func (b *builder) addRules(ctx context.Context) (goal string, err error) {
	if b.Story.closing() != nil {
		goal = b.Story.frozenGoal()
	} else if b.Material.Goal != nil {
		goal = digest(b.Material.Goal)
		scrubbed, redacted := b.scrubber.Contract(b.Material.Goal)
		b.add(GoalFile, scrubbed, redacted)
	}
	proof := b.Story.proofs[b.Proof]
	contracts := map[string]string{ProfileFile: proof.profile}
	for _, step := range b.Story.Steps {
		if step.Frozen != nil {
			contracts[RulesFile(GoalFile, step.Frozen.Goal, goal)] = step.Frozen.Goal
			contracts[RulesFile(ProfileFile, step.Frozen.Profile, proof.profile)] = step.Frozen.Profile
		}
	}
	sets := map[string]string{PoliciesFile: proof.policies}
	for digest := range b.policies {
		sets[RulesFile(PoliciesFile, digest, proof.policies)] = digest
	}
	return goal, errors.Join(b.addStored(ctx, contracts, b.scrubber.Contract), b.addStored(ctx, sets, b.scrubber.Policies))
}

func (b *builder) addStored(ctx context.Context, digests map[string]string, clean func([]byte) ([]byte, bool)) error {
	for name, digest := range digests {
		stored, err := b.Journal.Rules(ctx, digest)
		if err != nil {
			return err
		}
		scrubbed, redacted := clean(stored)
		b.add(name, scrubbed, redacted)
	}
	return nil
}

// addApprovals also looks before the stretch, since a lasting approval may be older than the work that used it.
func (b *builder) addApprovals(ctx context.Context) (err error) {
	wanted, listed := b.Story.grants(), approvals{Version, []Approval{}}
	for e, err := range b.Journal.Events(ctx, journal.Filter{Kinds: []string{journal.KindApproval}}) {
		if err != nil {
			return err
		}
		if _, ok := wanted[gjson.GetBytes(e.Payload, "grant.nonce").Str]; !ok || e.Seq > b.Last {
			continue
		}
		var approval Approval
		if err := e.Decode(&approval); err != nil {
			return err
		}
		grant, _ := json.Marshal(approval.Grant) // it came from JSON
		if grant, approval.Redacted = b.scrubber.JSON(grant); approval.Redacted {
			b.redacted = append(b.redacted, ApprovalsFile)
			_ = json.Unmarshal(grant, &approval.Grant) // only its text changed
		}
		approval.Approver = b.scrubber.Text(approval.Approver)
		listed.Approvals = append(listed.Approvals, approval)
	}
	b.Files[ApprovalsFile], err = document(listed)
	return err
}

// list puts the members in order, notes their digests in the predicate, and refuses what a reader would.
func (b *builder) list(events archive.Member, predicate *Predicate) (members []archive.Member, err error) {
	held := 0
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		members = append(members, archive.Holding(name, b.Files[name]))
		// A tenth is left for the attestation and the archive's own headers.
		if held += len(b.Files[name]); len(b.Files[name]) > MaxMemberBytes || held > MaxHeldBytes/10*9 || len(members) > archive.MaxMembers/10*9 {
			return nil, fmt.Errorf("%s takes the bundle past its limits", name)
		}
	}
	if events.Content.Size() > archive.MaxBytes-MaxHeldBytes {
		return nil, fmt.Errorf("the journal's events are past the limit of %d MiB", (archive.MaxBytes-MaxHeldBytes)>>20)
	}
	members = append(members, events)
	slices.SortFunc(members, func(a, b archive.Member) int { return cmp.Compare(a.Name, b.Name) })
	predicate.Members = archive.Sums{}
	for _, member := range members {
		if predicate.Members[member.Name], err = member.Digest(); err != nil {
			return nil, err
		}
	}
	return members, nil
}
