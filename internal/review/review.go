// Package review is the format of a person's signed review of a change, which is one line of a commit's message.
package review

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/patterns"
)

// Trailer is the key that the line starts with.
const Trailer = "Signed-review"

// Review says that its signer read one change, and approves of it.
type Review struct {
	// Base is where the change began, and Commits how many it had. Both only help to find it again.
	Base    string
	Commits int
	// Patch is the digest of the whole change, which a rebase or a squash keeps.
	Patch     string
	Time      time.Time
	Signature []byte

	// In is the commit whose message holds the review.
	In string
}

func (r Review) fields() string {
	return fmt.Sprintf("v1 %s %d %s %s", r.Base, r.Commits, r.Patch, r.Time.UTC().Format(time.RFC3339))
}

// Message returns the bytes that are signed.
func (r Review) Message() []byte { return []byte("uah review\n" + r.fields()) }

// Line returns the review as a trailer.
func (r Review) Line() string {
	return fmt.Sprintf("%s: %s %s", Trailer, r.fields(), base64.StdEncoding.EncodeToString(r.Signature))
}

// A forge's squash moves the line into the body of another message, and may indent it.
var line = patterns.Lazy(`(?mi)^[ \t]*` + Trailer + `: v1 ([0-9a-f]{40,64}) (\d{1,6}) ([0-9a-f]{64}) (\S+) (\S+)`)

// Read returns the reviews in the messages of the commits that revisions name, newest first. None is verified.
func Read(ctx context.Context, root string, revisions ...string) ([]Review, error) {
	args := []string{"rev-list", "--regexp-ignore-case", "--fixed-strings", "--grep=" + Trailer + ":", "--format=%B%x00", "--end-of-options"}
	out, err := git.Git{Root: root}.Run(ctx, nil, append(append(args, revisions...), "--")...)
	var reviews []Review
	for record := range strings.SplitSeq(string(out), "\x00") {
		id, message, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(record, "\n"), "commit "), "\n")
		for _, parts := range line().FindAllStringSubmatch(message, -1) {
			// A field that is damaged leaves a review whose signature does not hold.
			r := Review{In: id, Base: parts[1], Patch: parts[3]}
			r.Commits, _ = strconv.Atoi(parts[2])
			r.Time, _ = time.Parse(time.RFC3339, parts[4])
			r.Signature, _ = base64.StdEncoding.DecodeString(parts[5])
			reviews = append(reviews, r)
		}
	}
	return reviews, err
}
