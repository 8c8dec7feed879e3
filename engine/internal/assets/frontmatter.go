package assets

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
)

// frontMatter is the fields that uah reads. Others are the runtimes' business.
type frontMatter struct {
	Name, Description, Kind, Status string
	Tags, Capabilities, Runtimes    list
	NeedsFiles                      list `yaml:"needs_files"`
	NeedsPrograms                   list `yaml:"needs_programs"`
	Links, Supersedes               list
	SupersededBy                    string `yaml:"superseded_by"`
	Reviewed, Expires               string
}

// list is a YAML list, or one line with commas.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	for item := range strings.SplitSeq(node.Value, ",") {
		if item = strings.TrimSpace(item); item != "" {
			*l = append(*l, item)
		}
	}
	return nil
}

// statusWords are the ways in which people write a status. Any other, such as "accepted", is current.
var statusWords = map[string]string{
	"superseded": superseded, "replaced": superseded, "deprecated": superseded, "obsolete": superseded,
	"expired": expired, "archived": archived, "historical": archived, "retired": archived, "rejected": archived,
}

// proseLine is a field whose unquoted text holds ": ". That is not YAML, but runtimes accept it, so skills have it.
var proseLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(description|argument-hint): +([^"'\[{|>\s].*: .*|\[.*\] \S.*)$`)
})

func parseFrontMatter(text string) (Asset, string, error) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return Asset{}, text, nil
	}
	header, body, closed := cutAtFence(rest)
	if !closed {
		return Asset{}, "", errors.New("its front matter has no closing ---")
	}
	header = proseLine().ReplaceAllStringFunc(header, func(line string) string {
		field, prose, _ := strings.Cut(line, ": ")
		return fmt.Sprintf("%s: '%s'", field, strings.ReplaceAll(strings.TrimSpace(prose), "'", "''"))
	})
	// The skills format keeps other tools' fields under metadata. The blank line keeps errors' line numbers true.
	var nested struct{ Metadata frontMatter }
	err := yaml.Unmarshal([]byte("\n"+header), &nested)
	f := nested.Metadata
	if err == nil {
		err = yaml.Unmarshal([]byte("\n"+header), &f)
	}
	if err == nil {
		err = errors.Join(readDate("reviewed", &f.Reviewed), readDate("expires", &f.Expires))
	}
	if err != nil {
		return Asset{}, "", fmt.Errorf("its front matter is not valid: %s", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	status, _, _ := strings.Cut(strings.ToLower(f.Status), " ")
	return Asset{
		ID: strings.TrimSpace(f.Name), Description: strings.Join(strings.Fields(f.Description), " "),
		Kind: strings.ToLower(f.Kind), Status: statusWords[status],
		Tags: f.Tags, Capabilities: f.Capabilities, Runtimes: f.Runtimes, NeedsFiles: f.NeedsFiles, NeedsPrograms: f.NeedsPrograms,
		Links: f.Links, Supersedes: f.Supersedes, SupersededBy: f.SupersededBy, Reviewed: f.Reviewed, Expires: f.Expires,
	}, body, nil
}

func cutAtFence(text string) (header, body string, found bool) {
	offset := 0
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return text[:offset], text[offset+len(line):], true
		}
		offset += len(line)
	}
	return "", "", false
}

// readDate keeps the day of a date or a timestamp.
func readDate(field string, value *string) error {
	day := (*value)[:min(len(*value), len(time.DateOnly))]
	if _, err := time.Parse(time.DateOnly, day); err != nil && *value != "" {
		return fmt.Errorf("%s: %q is not a date written YYYY-MM-DD", field, *value)
	}
	*value = day
	return nil
}
