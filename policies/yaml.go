package policies

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlDocuments returns those that are not empty. Unmarshal drops all but the first without a word.
func yamlDocuments(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if content := document.Content[0]; content.Tag != "!!null" {
			documents = append(documents, content)
		}
	}
}
