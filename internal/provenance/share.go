package provenance

import (
	"context"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

const (
	// remoteRef holds a remote's notes while they are merged or added to.
	remoteRef = "refs/notes/uah-remote"
	// pushAttempts allows for others who push their records at the same moment.
	pushAttempts = 3
)

// Fetch adds a remote's records to the clone's own. It returns false if the remote has none.
func Fetch(ctx context.Context, root, remote string) (bool, error) {
	g := git.Git{Root: root, Env: []string{"GIT_AUTHOR_NAME=uah", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=uah", "GIT_COMMITTER_EMAIL="}}
	defer dropRemoteRef(ctx, g)
	found, err := fetchRemoteRef(ctx, g, remote)
	if found && err == nil {
		_, err = g.Run(ctx, nil, "notes", "--ref="+Ref, "merge", "--quiet", "--strategy=cat_sort_uniq", remoteRef)
	}
	return found, err
}

// Push gives a remote the verified records of the commits on its branches, and returns how many it lacked.
// They are added to the remote's own notes, since the history of the clone's holds those of unpushed work too.
func Push(ctx context.Context, root, remote string, trust Trust) (added int, err error) {
	g := git.Git{Root: root}
	defer dropRemoteRef(ctx, g)
	lines, err := pushedLines(ctx, root, remote, trust)
	if err != nil || len(lines) == 0 {
		return 0, err
	}
	for range pushAttempts {
		if _, err = fetchRemoteRef(ctx, g, remote); err != nil {
			return 0, err
		}
		if added, err = appendTo(ctx, root, remoteRef, lines); err != nil || added == 0 {
			return 0, err
		}
		if _, err = g.Run(ctx, nil, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote, remoteRef+":"+Ref); err == nil {
			return added, nil
		}
	}
	return 0, err
}

func pushedLines(ctx context.Context, root, remote string, trust Trust) (map[string][][]byte, error) {
	if tips, err := Pushed(ctx, root, remote); err != nil || tips == "" {
		return nil, err
	}
	commits, err := List(ctx, root, []string{"--topo-order", "--remotes=" + remote + "/*"})
	if err != nil {
		return nil, err
	}
	history, err := withRecords(ctx, root, trust, commits)
	lines := map[string][][]byte{}
	for _, commit := range history.Commits {
		for _, found := range commit.Records {
			if found.Status == Verified && found.whole {
				lines[commit.ID] = append(lines[commit.ID], found.line)
			}
		}
	}
	return lines, err
}

// Pushed lists the tips of a remote's branches, as the clone last saw them.
func Pushed(ctx context.Context, root, remote string) (string, error) {
	g := git.Git{Root: root}
	if _, err := g.Run(ctx, nil, "remote", "get-url", "--", remote); err != nil {
		return "", fmt.Errorf("%q is not the name of a remote\nnext: git remote", remote)
	}
	return g.Line(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes/"+remote+"/")
}

func fetchRemoteRef(ctx context.Context, g git.Git, remote string) (bool, error) {
	dropRemoteRef(ctx, g)
	// With no refmap, a refspec in the user's settings cannot overwrite the clone's own notes.
	_, err := g.Run(ctx, nil, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--refmap=",
		"--", remote, "+"+Ref+":"+remoteRef)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return false, nil
	}
	return err == nil, err
}

func dropRemoteRef(ctx context.Context, g git.Git) {
	_, _ = g.Run(ctx, nil, "update-ref", "-d", remoteRef) // the next fetch replaces it
}

// PushSetting is the setting of git's by which a user has records follow each push.
const PushSetting = "uah.pushRecords"

// PushIsOn reads [PushSetting]. What cannot be read is off.
func PushIsOn(ctx context.Context, root string) bool {
	value, _ := git.Git{Root: root}.Lookup(ctx, "config", "--bool", PushSetting)
	return value == "true"
}
