package cue

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"cuelang.org/go/cue/cuecontext"

	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/encoded"
	"github.com/universal-agent-harness/uah/internal/resources"
)

// Register says how far each capability has been proven. schema/claims.cue explains each field.
type Register struct {
	MaxAgeDays int              `json:"max_age_days"`
	Claims     map[string]Claim `json:"claims"`
	// Sources are MCP servers whose resources are assets.
	Sources map[string]resources.Source `json:"sources,omitempty"`
}

// Claim is one capability of a [Register].
type Claim struct {
	Says   string   `json:"says"`
	Status string   `json:"status"`
	Gates  []string `json:"gates"`
	Tests  []string `json:"tests,omitempty"`
	Bundle *struct {
		File string `json:"file"`
		Key  string `json:"key"`
	} `json:"bundle,omitempty"`
	Missing string   `json:"missing,omitempty"`
	Phrases []string `json:"phrases"`
}

// LoadRegister reads the register in file, whose claims may name the profile's gates.
func LoadRegister(fsys fs.FS, file string, profile Profile) (Register, error) {
	s, err := loadSchema("#Register")
	if err != nil {
		return Register{}, err
	}
	written, err := readSource(s.ctx, fsys, file)
	if err != nil {
		return Register{}, err
	}
	var register Register
	if _, err := s.decode(sources{written}, &register); err != nil {
		return Register{}, err
	}
	// No claim can rest on the gate that checks it.
	profile.Gates = maps.Clone(profile.Gates)
	maps.DeleteFunc(profile.Gates, func(_ string, gate Gate) bool { return checks.Of(gate.Plugin).JudgesGates })
	var faults []Error
	for id, claim := range register.Claims {
		for i, gate := range claim.Gates {
			faults = append(faults, profile.checkGateName(gate, place{"claims", id, "gates", i}, sources{written})...)
		}
	}
	for name, source := range register.Sources {
		if (source.URL == "") == (len(source.Command) == 0) || source.Token != "" && source.URL == "" {
			faults = append(faults, sources{written}.fault(place{"sources", name}, "the source %s needs a command or a url, not both, and a token goes only with a url", name))
		}
	}
	return register, join(faults)
}

// RewriteStatus returns the register's file with one claim's status replaced, and every other byte as it was.
func RewriteStatus(fsys fs.FS, file, id, from, to string) ([]byte, error) {
	written, err := readSource(cuecontext.New(), fsys, file)
	if err != nil {
		return nil, err
	}
	raw, err := fs.ReadFile(fsys, file)
	if err != nil {
		return nil, err
	}
	at := sources{written}.fault(place{"claims", id, "status"}, "the status of %s cannot be rewritten here: edit it by hand", id)
	lines := bytes.SplitAfter(raw, []byte("\n"))
	if !utf8.Valid(raw) || at.Line > len(lines) || at.Column > len(lines[at.Line-1]) {
		return nil, at
	}
	line := string(lines[at.Line-1])
	lines[at.Line-1] = []byte(line[:at.Column-1] + strings.Replace(line[at.Column-1:], from, to, 1))
	rewritten := slices.Concat(lines...)

	// The line may be shared by several claims, or hold only a reference.
	want := sources{written}.merged()
	overlay(want, map[string]any{"claims": map[string]any{id: map[string]any{"status": to}}})
	value, err := parse(cuecontext.New(), file, encoded.Decode(rewritten))
	if err != nil {
		return nil, at
	}
	if after, err := newSource(file, value); err != nil || fmt.Sprint(sources{after}.merged()) != fmt.Sprint(want) {
		return nil, at
	}
	return rewritten, nil
}

// ClaimsGate is the gate "claims" with every default.
func ClaimsGate() (Gate, error) {
	profile, err := Floor{Name: "claims", Fields: []byte(`{"gates": {"claims": {}}}`)}.Profile()
	return profile.Gates["claims"], err
}
