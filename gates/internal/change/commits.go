package change

import (
	"context"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// Commit is one commit of a change.
type Commit struct {
	ID        string `json:"id"`
	Author    Person `json:"author"`
	Committer Person `json:"committer"`
	Subject   string `json:"subject"`
	// Trailers holds the values under each key, in lower case.
	Trailers map[string][]string `json:"trailers"`
	Merge    bool                `json:"merge"`
	Provenance
	// Message is too long to give to every policy.
	Message string `json:"-"`
}

// Person is whoever a commit names. Nothing proves that it was them.
type Person struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

func (p Person) String() string { return p.Name + " <" + p.Email + ">" }

var commitFields = []string{"%P", "%an", "%ae", "%cn", "%ce", "%s", "%(trailers:only,unfold)", "%B"}

// Commits lists, oldest first, the commits that HEAD has and base lacks.
func Commits(ctx context.Context, repo tree.Repo, base string) ([]Commit, error) {
	format := "--format=" + strings.Join(commitFields, "%x00") + "%x00"
	out, err := git.Git{Root: repo.Root}.Run(ctx, nil, "rev-list", "--reverse", "--topo-order", "--encoding=UTF-8", format, "HEAD", "^"+base, "--")
	if err != nil {
		return nil, err
	}
	commits := []Commit{}
	for fields := strings.Split(string(out), "\x00"); len(fields) > len(commitFields); fields = fields[len(commitFields):] {
		// Git puts a line "commit ID" before each record.
		id, parents, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(fields[0], "\n"), "commit "), "\n")
		commit := Commit{
			ID: id, Merge: strings.Contains(parents, " "),
			Author: Person{fields[1], fields[2]}, Committer: Person{fields[3], fields[4]},
			Subject: fields[5], Trailers: map[string][]string{}, Message: fields[7],
		}
		for line := range strings.Lines(fields[6]) {
			key, value, _ := strings.Cut(line, ":")
			key = strings.ToLower(key)
			commit.Trailers[key] = append(commit.Trailers[key], strings.TrimSpace(value))
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

// TagMessages returns the messages of the annotated tags, joined, under the commit that they mark.
func TagMessages(ctx context.Context, repo tree.Repo) (map[string]string, error) {
	out, err := git.Git{Root: repo.Root}.Run(ctx, nil, "for-each-ref", "--format=%(*objectname)%00%(contents)%00", "refs/tags")
	messages := map[string]string{}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		// A tag that is only a name marks no other object, and has no message of its own.
		if commit := strings.TrimSpace(fields[0]); commit != "" {
			messages[commit] += fields[1]
		}
	}
	return messages, err
}
