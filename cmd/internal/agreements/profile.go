package agreements

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/notice"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Notify is the section of the items that [Destinations] gives.
const Notify = "notify"

// Destinations returns the entries of a profile's "notify" that the repository has a say in.
func Destinations(w *engine.Worktree, profile cue.Profile) (items []consent.Item) {
	for _, name := range slices.Sorted(maps.Keys(profile.Notify)) {
		to := profile.Notify[name]
		imposes := func(floor cue.Profile) bool { return reflect.DeepEqual(floor.Notify[name], to) }
		if !slices.ContainsFunc(w.Own(own.Key{}).Imposed(), imposes) {
			items = append(items, consent.Item{
				Root: w.Repo.Root, Repository: w.Repo.CommonDir, Section: Notify, Name: name, Does: Does(to), Setting: to, Command: withAddressFile(to),
			})
		}
	}
	return items
}

// withAddressFile adds the file that holds a webhook's URL to the command's words. If that lies in the repository, it is agreed to as a script is.
func withAddressFile(to notice.Destination) []string {
	if file, err := SecretFile(to.URL); err == nil && strings.HasPrefix(to.URL, "file://") {
		return append(slices.Clone(to.Command), file)
	}
	return to.Command
}

// SecretFile returns the path that "file://NAME" stands for. A bare name lies in the user's folder of secrets, which agents may not read.
func SecretFile(place string) (string, error) {
	name := strings.TrimPrefix(place, "file://")
	if below, inHome := strings.CutPrefix(name, "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, below), err
	}
	if filepath.IsAbs(name) {
		return name, nil
	}
	return paths.UserConfig(paths.Secrets, name)
}

// Does says what is done to reach a destination.
func Does(to notice.Destination) string {
	switch to.To {
	case "command":
		return fmt.Sprintf("run %q, unconfined", to.Command)
	case "slack":
		return "post to the Slack webhook in " + to.URL
	case "webhook":
		return "post to the webhook in " + to.URL + ", signed with " + to.Secret
	}
	return "show messages on your desktop"
}

// Collector returns the profile's telemetry endpoint, if it has one that the repository has a say in.
func Collector(w *engine.Worktree, profile cue.Profile) (item consent.Item, needed bool) {
	endpoint := profile.Telemetry.Endpoint
	imposes := func(floor cue.Profile) bool { return floor.Telemetry.Endpoint == endpoint }
	if endpoint == "" || slices.ContainsFunc(w.Own(own.Key{}).Imposed(), imposes) {
		return item, false
	}
	shown := "an address that is not a URL"
	if address, err := url.Parse(endpoint); err == nil {
		shown = address.Scheme + "://" + address.Host + address.Path // without a password or a query
	}
	return consent.Item{
		Root: w.Repo.Root, Repository: w.Repo.CommonDir, Section: "telemetry", Name: "endpoint", Setting: endpoint,
		Does: "send a line about each call, and this machine's name, to " + shown,
	}, true
}
