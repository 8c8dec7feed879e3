package bundle

import (
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// Bundle is an archive that has been read and held against its own statement.
// Whether anyone trustworthy signed that statement is another question.
type Bundle struct {
	Contents
	// Attestation and Predicate are nil when they could not be read.
	Attestation *sign.Attestation
	Predicate   *Predicate
	// Faults is empty when the members are exactly those that the statement describes.
	Faults []archive.Fault
}

// Read reads a bundle in one pass. The only error is a [NewerError], which comes with the attestation.
func Read(r io.Reader) (*Bundle, error) {
	b := &Bundle{Contents: Contents{Files: map[string][]byte{}, Story: &Story{}}}
	var chain error
	room := int64(MaxHeldBytes)
	found, err := archive.Read(r, func(name string, size int64, content io.Reader) error {
		if name == JournalFile {
			b.Story, chain = ReadStory(content)
			return nil
		}
		if room -= size; size > MaxMemberBytes || room < 0 {
			return archive.Faultf(name, "it is past the limit of %d MiB for a member, or %d MiB for all but the journal", MaxMemberBytes>>20, MaxHeldBytes>>20)
		}
		if isKnown(name) {
			b.Files[name] = make([]byte, size)
			_, _ = io.ReadFull(content, b.Files[name]) // the archive reports its own damage
		}
		return nil
	})
	if err != nil {
		b.fault("", err)
		return b, nil
	}
	signedSums, err := b.readStatement(found)
	if _, newer := errors.AsType[NewerError](err); newer {
		return b, err
	}
	b.fault(AttestationFile, err)
	b.checkSums(found, signedSums)
	b.fault(JournalFile, chain)
	if err := b.decode(); len(b.Faults) == 0 {
		if b.fault("", err); err == nil {
			b.checkAgreement()
		}
	}
	return b, nil
}

func isKnown(name string) bool {
	return name == SumsFile || name == DiffFile || strings.HasSuffix(name, ".json")
}

// fault records err, if there is one, against the member that it names, or else the given one.
func (b *Bundle) fault(member string, err error) {
	if fault, ok := errors.AsType[archive.Fault](err); ok {
		b.Faults = append(b.Faults, fault)
	} else if err != nil {
		b.Faults = append(b.Faults, archive.Fault{Member: member, Message: err.Error()})
	}
}

func (b *Bundle) readStatement(found archive.Sums) (signedSums string, err error) {
	if found[AttestationFile] == "" {
		return "", errors.New("it is missing, so nothing is signed")
	}
	if b.Attestation, err = sign.ParseAttestation(b.Files[AttestationFile]); err != nil {
		b.Attestation = nil
		return "", err
	}
	b.Predicate, signedSums, err = parseStatement(b.Attestation.Statement)
	return signedSums, err
}

// checkSums goes by the statement's own list of members, so that a member is
// named even when SHA256SUMS was rewritten to match it.
func (b *Bundle) checkSums(found archive.Sums, signedSums string) {
	members := maps.Clone(found)
	delete(members, SumsFile)
	delete(members, AttestationFile)
	listed, malformed := archive.ParseSums(b.Files[SumsFile])
	switch {
	case found[SumsFile] == "":
		b.fault(SumsFile, errors.New("it is missing"))
	case b.Predicate != nil && found[SumsFile] != signedSums:
		b.fault(SumsFile, errors.New("it is not the one that "+AttestationFile+" signs: it was changed, or the signature is another bundle's"))
	case malformed != nil:
		b.fault(SumsFile, malformed)
	case b.Predicate != nil && !maps.Equal(listed, b.Predicate.Members):
		b.fault(SumsFile, errors.New("it does not list the members that the statement does"))
	}
	if b.Predicate != nil {
		b.Faults = append(b.Faults, b.Predicate.Members.Differences(members)...)
	} else if len(listed) > 0 {
		b.Faults = append(b.Faults, listed.Differences(members)...)
	}
}
