package audit

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/policies"
)

// maxVerifiers bounds memory on a machine with many processors.
const maxVerifiers = 4

// readBundles verifies each bundle, and keeps only what the audit needs of it. They end up oldest first.
func (r *Report) readBundles(ctx context.Context, verifier *evidence.Verifier, places []string) error {
	files, err := findBundles(places)
	if err != nil {
		return err
	}
	r.Bundles = make([]Bundle, len(files))
	failures := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxVerifiers))
	for i, file := range files {
		group.Go(func() error {
			var verified *evidence.Report
			if verified, failures[i] = verifier.Verify(ctx, file); failures[i] == nil {
				r.Bundles[i] = summarise(verified)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, failure := range failures {
		if failure != nil {
			r.Gaps = append(r.Gaps, policies.Reason{Rule: "bundle-unread", Message: failure.Error()})
		}
	}
	r.Bundles = slices.DeleteFunc(r.Bundles, func(b Bundle) bool { return b.File == "" })
	slices.SortStableFunc(r.Bundles, func(a, b Bundle) int { return a.Time.Compare(b.Time) })
	return nil
}

func findBundles(places []string) (files []string, err error) {
	for _, place := range places {
		info, err := os.Stat(place)
		if err != nil {
			return nil, fmt.Errorf("read the bundles: %w", err)
		}
		if !info.IsDir() {
			files = append(files, filepath.Clean(place))
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isBundleName(entry.Name()) {
				files = append(files, filepath.Join(place, filepath.FromSlash(name)))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("read the bundles in %s: %w", place, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no bundle: their names end in .tar.gz or .tgz, and a CI system's zips must be unpacked first", place)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// isBundleName takes a browser's "evidence.tar (1).gz" too, but not the "._" file that macOS leaves beside a copy.
func isBundleName(name string) bool {
	name = strings.ToLower(name)
	packed := strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".gz") && strings.Contains(name, ".tar")
	return packed && !strings.HasPrefix(name, "._")
}

func summarise(v *evidence.Report) Bundle {
	b := Bundle{File: v.File, SHA256: v.SHA256, Authentic: v.Authentic, Passed: v.Passed}
	if !v.Authentic {
		if b.Problem = "nobody is trusted to sign it"; len(v.Faults) > 0 {
			b.Problem = v.Faults[0].Error()
		}
		return b
	}
	stated := v.Statement
	b.Signer, b.Time, b.Warnings, b.Gates = v.Signer, stated.Time, v.Warnings, map[string]string{}
	b.verdict, b.waivers, b.reviewer, b.change = verdictOf(v), stated.Waivers, reviewerOf(v), changeOf(v)
	for _, gate := range stated.Gates {
		b.Gates[gate.Name] = gate.Verdict
	}
	if v.CI != nil {
		b.CI = v.CI
	}
	if len(v.Reasons) > 0 {
		b.Problem = v.Reasons[0].Message
	}
	return b
}

// verdictOf is "pass" only for a bundle that "uah evidence verify" passes.
func verdictOf(v *evidence.Report) string {
	switch stated := v.Statement; {
	case v.Passed:
		return "pass"
	case stated.Verdict != "pass":
		return cmp.Or(stated.Verdict, "error")
	case len(stated.Omitted) > 0 || stated.Staged:
		return "partial"
	}
	return "fail"
}

// reviewerOf counts only a closure's review, since closing is what holds a review against the final code.
func reviewerOf(v *evidence.Report) Reviewer {
	review := v.Contents.Review
	if review == nil || review.Verdict != "approve" || v.Statement.Kind != "closure" {
		return Reviewer{}
	}
	reviewer := Reviewer{Name: review.Reviewer, Identity: cmp.Or(review.Identity, "declared")}
	var request string
	for _, step := range v.Contents.Story.Steps {
		if step.Review != nil {
			request = step.Approval
		}
	}
	for _, approval := range v.Approvals {
		if request != "" && approval.Request == request && approval.TrustedAs != "" {
			reviewer.Name, reviewer.Trusted = approval.TrustedAs, true
		}
	}
	return reviewer
}
