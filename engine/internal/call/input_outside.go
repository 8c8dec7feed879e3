package call

import (
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
)

// guardsInput says which of the profile's guards are on, by its own setting or by its edition.
type guardsInput struct {
	Untrusted     bool `json:"untrusted"`
	Configuration bool `json:"configuration"`
}

func guardsOf(profile cue.Profile) guardsInput {
	return guardsInput{profile.Switched(profile.Session.GuardUntrusted), profile.Switched(profile.Session.GuardConfiguration)}
}

// usedHosts lists the hosts that a call would make used ones. Reading from a host does not, even with an approval.
func usedHosts(found effects.Effects) []string {
	hosts := slices.DeleteFunc(slices.Clone(found.Hosts), func(host string) bool { return slices.Contains(found.Outside.Sources, host) })
	hosts = append(hosts, found.Facts["upload"]...)
	for _, send := range found.Outside.Sends {
		if send.Data != effects.SendsText {
			hosts = append(hosts, send.Host)
		}
	}
	slices.Sort(hosts)
	return slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return host == "*" })
}
