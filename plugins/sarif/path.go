package sarif

import (
	"strconv"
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
	file, isFile := strings.CutPrefix(strings.ReplaceAll(unescape(uri), `\`, "/"), "file:")
	if !isFile {
		return file
	}
	file = strings.TrimPrefix(file, "//")
	if len(file) > 2 && file[0] == '/' && file[2] == ':' {
		return file[1:]
	}
	return file
}

// unescape decodes "%20" and its kind, and keeps a "%" that a tool did not escape.
func unescape(uri string) string {
	var out strings.Builder
	for i := 0; i < len(uri); i++ {
		c := uri[i]
		if c == '%' && i+2 < len(uri) {
			if n, err := strconv.ParseUint(uri[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}
