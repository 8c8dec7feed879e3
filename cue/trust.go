package cue

import "io/fs"

// Trust is an auditor's list of keys. schema/trust.cue explains each field.
type Trust struct {
	Keys []TrustedKey `json:"keys"`
}

// TrustedKey is one key of a [Trust].
type TrustedKey struct {
	Owner string `json:"owner"`
	Key   string `json:"key"`
	Signs string `json:"signs"`
	From  string `json:"from"`
	Until string `json:"until"`
}

// LoadTrust reads the trust file.
func LoadTrust(fsys fs.FS, file string) (Trust, error) {
	s, err := loadSchema("#Trust")
	if err != nil {
		return Trust{}, err
	}
	written, err := readSource(s.ctx, fsys, file)
	if err != nil {
		return Trust{}, err
	}
	var trust Trust
	if _, err := s.decode(sources{written}, &trust); err != nil {
		return Trust{}, err
	}
	if len(trust.Keys) == 0 {
		return Trust{}, sources{written}.fault(place{"keys"}, `it lists no key: add one, such as {owner: "Release job", key: "release.pub"}`)
	}
	for i, key := range trust.Keys {
		if key.Until != "" && key.Until < key.From {
			return Trust{}, sources{written}.fault(place{"keys", i, "until"}, "until is before from, so the key would never count")
		}
	}
	return trust, nil
}
