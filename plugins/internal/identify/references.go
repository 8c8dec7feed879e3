package identify

import (
	_ "embed"
	"encoding/binary"
	"strings"
	"sync"
)

// Reference is the fingerprint of one wording of a licence.
type Reference struct {
	ID string
	// Terms is the part that a copy must have. Trimmings is the title, preamble
	// and appendix, which it may have.
	Terms, Trimmings string
	// Notice is true for a paragraph that applies a licence without quoting it.
	Notice bool
}

//go:embed fingerprints.bin
var fingerprints string

// Append adds the reference to the contents of fingerprints.bin: three strings,
// each after its length in two bytes, with the id of a notice marked by "!".
func (r Reference) Append(data []byte) []byte {
	id := r.ID
	if r.Notice {
		id += "!"
	}
	for _, field := range []string{id, r.Terms, r.Trimmings} {
		data = append(binary.BigEndian.AppendUint16(data, uint16(len(field))), field...)
	}
	return data
}

var references = sync.OnceValue(func() (all []Reference) {
	data := fingerprints
	field := func() string {
		end := 2 + int(data[0])<<8 + int(data[1])
		value := data[2:end]
		data = data[end:]
		return value
	}
	for data != "" {
		id, notice := strings.CutSuffix(field(), "!")
		all = append(all, Reference{ID: id, Terms: field(), Trimmings: field(), Notice: notice})
	}
	return all
})
