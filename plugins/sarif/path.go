package sarif

import (
	"net/url"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// maxBases bounds a chain of base URIs, which could be a circle.
const maxBases = 16

// path follows a location's base URIs. A base on another machine is taken to be the gate's folder.
func (r *run) path(location artifactLocation, request sdk.Request) string {
	if artifact, ok := item(r.Artifacts, location.Index); ok && location.URI == "" {
		location = artifact.Location
	}
	file := fromURI(location.URI)
	for range maxBases {
		base, ok := r.OriginalURIBaseIDs[location.URIBaseID]
		if !ok || file == "" || base.URI == "" || quote.IsAbsolute(file) {
			break
		}
		joined := strings.TrimSuffix(fromURI(base.URI), "/") + "/" + file
		if quote.IsAbsolute(quote.Path(joined, request)) {
			break
		}
		file, location = joined, base
	}
	return quote.Path(file, request)
}

func fromURI(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	file, isFile := strings.CutPrefix(strings.ReplaceAll(uri, `\`, "/"), "file:")
	if !isFile {
		return file
	}
	file = strings.TrimPrefix(file, "//")
	if len(file) > 2 && file[0] == '/' && file[2] == ':' {
		return file[1:]
	}
	return file
}
