package sign

import (
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"

	"github.com/universal-agent-harness/uah/internal/cijob"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Job is what a keyless certificate says of the CI job that it was issued to. A key's signature says nothing.
// It is anybody's word until [Attestation.Verify] accepts the attestation.
func (a *Attestation) Job(own.Key) cijob.Job {
	content, err := a.bundle.VerificationContent()
	if err != nil || content.Certificate() == nil {
		return cijob.Job{}
	}
	said, err := certificate.ParseExtensions(content.Certificate().Extensions)
	if err != nil {
		return cijob.Job{}
	}
	return cijob.Job{
		Repository:  said.SourceRepositoryURI,
		Workflow:    said.BuildConfigURI,
		Run:         said.RunInvocationURI,
		Ref:         said.SourceRepositoryRef,
		PullRequest: cijob.PullRequestOf(said.SourceRepositoryRef),
	}
}
