package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ossf/osv-schema/bindings/go/osvschema"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/encoded"
)

const (
	maxSummary = 200
	// embeddedMalware is the weakness under which GitHub files a package that was made to do harm.
	embeddedMalware = "CWE-506"
)

// parseRecords reads a file that holds a record, or a list of them.
// What has no id or no affected package, such as a database's table of contents, is no record.
func parseRecords(data []byte) ([]*osvschema.Vulnerability, error) {
	data = encoded.Decode(data)
	items := []json.RawMessage{data}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return nil, fmt.Errorf("is not JSON: %w", err)
		}
	}
	var records []*osvschema.Vulnerability
	for _, item := range items {
		record := &osvschema.Vulnerability{}
		if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(item, record); err != nil {
			return nil, errors.New("is not an OSV record: " + strings.TrimLeft(strings.TrimPrefix(err.Error(), "proto:"), " \u00a0"))
		}
		if record.GetId() != "" && len(record.GetAffected()) > 0 {
			records = append(records, record)
		}
	}
	return records, nil
}

// advisoriesOf gives one advisory for each package of a record, in the ecosystems that can be matched.
func advisoriesOf(record *osvschema.Vulnerability) []advisories.Advisory {
	summary, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(record.GetSummary(), record.GetDetails())), "\n")
	if len(summary) > maxSummary {
		summary = strings.ToValidUTF8(summary[:maxSummary], "") + "…"
	}
	specific := record.GetDatabaseSpecific().GetFields()
	common := advisories.Advisory{
		ID: record.GetId(), Aliases: record.GetAliases(), Summary: summary, Severity: strings.ToLower(specific["severity"].GetStringValue()),
		Modified: record.GetModified().GetSeconds(), Withdrawn: record.GetWithdrawn() != nil,
		Malicious: slices.ContainsFunc(append([]string{record.GetId()}, record.GetAliases()...), isMalwareID) || lists(specific["cwe_ids"], embeddedMalware),
	}
	var all []advisories.Advisory
	positions := map[string]int{}
	for _, affected := range record.GetAffected() {
		ecosystem := typeOf(affected.GetPackage().GetEcosystem())
		if ecosystem == "" {
			continue
		}
		common.Key = advisories.Key(ecosystem, strings.TrimSpace(affected.GetPackage().GetName()))
		if _, listed := positions[common.Key]; !listed {
			positions[common.Key], all = len(all), append(all, common)
		}
		advisory := &all[positions[common.Key]]
		advisory.Versions = append(advisory.Versions, affected.GetVersions()...)
		advisory.Malicious = advisory.Malicious || lists(affected.GetDatabaseSpecific().GetFields()["categories"], "malicious")
		for _, r := range affected.GetRanges() {
			if r.GetType() != osvschema.Range_GIT {
				advisory.Ranges = append(advisory.Ranges, eventsOf(r))
			}
		}
	}
	return all
}

func isMalwareID(id string) bool { return strings.HasPrefix(id, "MAL-") }

func lists(list *structpb.Value, word string) bool {
	return slices.ContainsFunc(list.GetListValue().GetValues(), func(item *structpb.Value) bool { return item.GetStringValue() == word })
}

// typeOf returns the type of package URL for one of OSV's ecosystems, which may name a registry after a colon.
func typeOf(ecosystem string) string {
	ecosystem, _, _ = strings.Cut(ecosystem, ":")
	ecosystem = strings.Trim(ecosystem, " \t.") // Any other ecosystem is passed over, so a slip in a team's own record would go unseen.
	for kind, name := range advisories.Ecosystems {
		if strings.EqualFold(name, ecosystem) {
			return kind
		}
	}
	return ""
}

func eventsOf(r *osvschema.Range) (events []advisories.Event) {
	for _, e := range r.GetEvents() {
		for _, event := range []advisories.Event{
			{Kind: advisories.Introduced, Version: e.GetIntroduced()},
			{Kind: advisories.Fixed, Version: e.GetFixed()},
			{Kind: advisories.LastAffected, Version: e.GetLastAffected()},
			{Kind: advisories.Limit, Version: e.GetLimit()},
		} {
			if event.Version != "" {
				events = append(events, event)
			}
		}
	}
	return events
}
