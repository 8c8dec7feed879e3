// Package cijob names the CI job that uah runs in, from the variables of GitHub Actions and GitLab CI.
package cijob

import "strings"

// Job is one run of a pipeline. Each value is written as a Sigstore certificate has it, so that the two compare.
type Job struct {
	// Provider is "github" or "gitlab".
	Provider    string `json:"provider"`
	Repository  string `json:"repository,omitempty"`
	Workflow    string `json:"workflow,omitempty"`
	Run         string `json:"run,omitempty"`
	Ref         string `json:"ref,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
	Actor       string `json:"actor,omitempty"`
}

// Find returns the job that the variables describe. Outside CI it is the zero value.
func Find(getenv func(string) string) Job {
	switch {
	case getenv("GITHUB_ACTIONS") == "true":
		return github(getenv)
	case getenv("GITLAB_CI") == "true":
		return gitlab(getenv)
	}
	return Job{}
}

func github(getenv func(string) string) Job {
	server := getenv("GITHUB_SERVER_URL")
	if server == "" {
		server = "https://github.com"
	}
	job := Job{
		Provider:    "github",
		Repository:  join(server, "/", getenv("GITHUB_REPOSITORY")),
		Workflow:    join(server, "/", getenv("GITHUB_WORKFLOW_REF")),
		Ref:         getenv("GITHUB_REF"),
		PullRequest: PullRequestOf(getenv("GITHUB_REF")),
		Actor:       getenv("GITHUB_ACTOR"),
	}
	job.Run = join(job.Repository, "/actions/runs/", getenv("GITHUB_RUN_ID"))
	if attempt := join(job.Run, "/attempts/", getenv("GITHUB_RUN_ATTEMPT")); attempt != "" {
		job.Run = attempt
	}
	if job.Workflow == "" {
		job.Workflow = getenv("GITHUB_WORKFLOW")
	}
	return job
}

func gitlab(getenv func(string) string) Job {
	job := Job{
		Provider:    "gitlab",
		Repository:  getenv("CI_PROJECT_URL"),
		Run:         getenv("CI_JOB_URL"),
		Ref:         join("refs/heads", "/", getenv("CI_COMMIT_REF_NAME")),
		PullRequest: getenv("CI_MERGE_REQUEST_IID"),
		Actor:       getenv("GITLAB_USER_LOGIN"),
	}
	if tag := getenv("CI_COMMIT_TAG"); tag != "" {
		job.Ref = "refs/tags/" + tag
	}
	job.Workflow = join(join(job.Repository, "//", getenv("CI_CONFIG_PATH")), "@", job.Ref)
	return job
}

// PullRequestOf returns the number in a ref that GitHub makes for a pull request, or "".
func PullRequestOf(ref string) string {
	rest, ok := strings.CutPrefix(ref, "refs/pull/")
	if !ok {
		return ""
	}
	number, _, _ := strings.Cut(rest, "/")
	return number
}

// join gives nothing if either part is missing, since half an address would mislead.
func join(first, between, second string) string {
	if first == "" || second == "" {
		return ""
	}
	return first + between + second
}
