package licence

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// The terms of three short licences, in their standard words.
const (
	mit = `Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
documentation files (the "Software"), to deal in the Software without restriction, including without limitation the rights to
use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to permit persons to whom
the Software is furnished to do so` + mitCondition + `

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES
OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE
LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR
IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
`
	mitCondition = `, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or substantial portions of the Software.`

	isc = `Permission to use, copy, modify, and/or distribute this software for any purpose with or without fee is hereby granted` + iscCondition + `.

THE SOFTWARE IS PROVIDED "AS IS" AND THE AUTHOR DISCLAIMS ALL WARRANTIES WITH REGARD TO THIS SOFTWARE INCLUDING ALL IMPLIED
WARRANTIES OF MERCHANTABILITY AND FITNESS. IN NO EVENT SHALL THE AUTHOR BE LIABLE FOR ANY SPECIAL, DIRECT, INDIRECT, OR
CONSEQUENTIAL DAMAGES OR ANY DAMAGES WHATSOEVER RESULTING FROM LOSS OF USE, DATA OR PROFITS, WHETHER IN AN ACTION OF CONTRACT,
NEGLIGENCE OR OTHER TORTIOUS ACTION, ARISING OUT OF OR IN CONNECTION WITH THE USE OR PERFORMANCE OF THIS SOFTWARE.
`
	iscCondition = `, provided that the above copyright notice and this permission notice appear in all copies`
)

// run checks files that are named "ROLE PATH".
func run(config string, texts map[string]string) (sdk.Report, error) {
	request, files := sdk.Request{Config: json.RawMessage(config)}, fstest.MapFS{}
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		role, name, _ := strings.Cut(key, " ")
		request.Files = append(request.Files, sdk.File{Path: name, Role: role, Size: int64(len(texts[key]))})
		files[name] = &fstest.MapFile{Data: []byte(texts[key])}
	}
	return Check(request, files)
}

func project(texts map[string]string) string {
	named := map[string]string{}
	for name, text := range texts {
		named["project "+name] = text
	}
	report, err := run("", named)
	if err != nil {
		return err.Error()
	}
	expression, _ := report.Details["project"].(string)
	return expression
}

func TestRelativesAreToldApart(t *testing.T) {
	inside := func(clause string) string { return strings.Replace(mit, mitCondition, mitCondition+"\n\n"+clause, 1) }
	for text, want := range map[string]string{
		mit: "MIT",
		strings.Replace(mit, mitCondition, ".", 1):               "MIT-0",
		inside("The Software shall be used for Good, not Evil."): "JSON",
		isc: "ISC",
		strings.Replace(isc, iscCondition, "", 1):                                  "0BSD",
		strings.ReplaceAll(isc, "THE AUTHOR", "THE ECLIPSE RESEARCH CO LTD"):       "ISC",
		mit + "\nPortions are derived from a parser under this licence:\n\n" + isc: "ISC AND MIT",
		"Use this under either licence, at your option.\n\n" + mit + "\n" + isc:    "ISC OR MIT",
		"SPDX-License-Identifier: mit or Apache-2.0\n":                             "MIT OR Apache-2.0",

		inside("Anyone who deploys the Software sends the authors a postcard."):                  "",
		mit + "\nThe Software may not be used by banks.\n":                                       "",
		mit + "\nAnyone who deploys this to more than ten machines sends us a postcard first.\n": "",
		"\"Commons Clause\" License Condition v1.0\n\nThe right to sell is withheld.\n\n" + mit:  "",
		"For non-commercial use.\n\n" + mit:                                                      "",
		strings.Replace(mit, "and/or sell ", "", 1):                                              "",
		strings.Replace(mit, "is hereby granted", "is not hereby granted", 1):                    "",
		strings.Replace(mit, "to any person", "to any person living in our village", 1):          "",
		strings.Replace(isc, "for any purpose", "for research purposes", 1):                      "",
		mit + "\nThis licence does not extend to our rivals.\n":                                  "",
		mit[:len(mit)/2]:                         "",
		"Copyright Acme. All rights reserved.\n": "",
		"":                                       "",
	} {
		if got := project(map[string]string{"LICENSE": text}); got != want {
			t.Errorf("got %q, want %q, for:\n%s", got, want, text)
		}
	}
}

func TestLayoutAndNamesDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		holder := rapid.SampledFrom([]string{"Zoë Ångström", "The Widget Authors <team@widget.test>", "Enterprise Research, Inc. (https://acme.test)"}).Draw(t, "holder")
		margin := rapid.SampledFrom([]string{"", "> ", " * ", "// "}).Draw(t, "margin")
		width, column := rapid.IntRange(20, 200).Draw(t, "width"), 0
		var text strings.Builder
		fmt.Fprintf(&text, "# The MIT Licence\n\nCopyright © 2019-2024 %s\n\n", holder)
		for word := range strings.FieldsSeq(mit) {
			if column += len(word) + 1; column > width {
				column = 0
				text.WriteString("\r\n" + margin)
			}
			text.WriteString(word + " ")
		}
		if got := project(map[string]string{"Licence.md": text.String()}); got != "MIT" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSeveralFiles(t *testing.T) {
	const secret = "You may not copy this."
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"LICENSE-MIT": mit, "LICENSE-ISC": isc}, "ISC OR MIT"},
		{map[string]string{"LICENSE-MIT": mit, "LICENSE-ISC": isc, "COPYING": "See the licence files."}, "ISC OR MIT"},
		{map[string]string{"LICENSE": mit, "LICENSE.ISC": isc}, "ISC AND MIT"},
		{map[string]string{"LICENSE": mit, "LICENSE-docs": isc, "THIRD-PARTY-LICENSE": secret}, "MIT"},
		{map[string]string{"LICENSE": secret, "LICENSE-MIT": mit}, ""},
		{map[string]string{"LICENSE": mit, "LICENSE-ADDENDUM": secret}, ""},
		{map[string]string{"LICENSES/MIT.txt": mit, "LICENSES/ISC.txt": isc}, "ISC AND MIT"},
		{map[string]string{"LICENSES/MIT.txt": mit, "LICENSES/LicenseRef-ours.txt": secret}, ""},
	} {
		if got := project(c.files); got != c.want {
			t.Errorf("%v: got %q, want %q", slices.Sorted(maps.Keys(c.files)), got, c.want)
		}
	}
}

func TestDependenciesOfEverySourceAreCountedOnce(t *testing.T) {
	report, err := run(`{"deny": [], "overrides": {"d@4": "0BSD"}}`, map[string]string{
		"sboms s.json": `{"bomFormat": "CycloneDX", "components": [{"name": "a", "version": "1"}]}`,
		"lists package-lock.json": `{"lockfileVersion": 3, "packages": {"": {}, "node_modules/a": {"version": "1", "license": "Zlib"},
			"node_modules/b": {"version": "2"}, "node_modules/c": {"version": "3"}, "node_modules/d": {"version": "4"}}}`,
		"texts node_modules/b/LICENSE":      isc,
		"texts node_modules/c/package.json": `{"version": "9", "license": "MIT"}`,
		"folders list":                      `[{"Name": "e", "Texts": "vendor/e"}, {"Name": "f", "Absent": "it is elsewhere"}]`,
		"texts vendor/e/COPYING":            mit,
	})
	var got []string
	for _, f := range report.Findings[1:] {
		got = append(got, f.Message)
	}
	want := []string{
		"a@1 is under Zlib", "b@2 is under ISC", "c@3 has an unknown licence: another version of it is installed",
		"d@4 is under 0BSD", "e is under MIT", "f has an unknown licence: it is elsewhere",
	}
	if err != nil || !slices.Equal(got, want) || fmt.Sprint(report.Details["licences"], report.Metrics) != "[0BSD ISC MIT Zlib] map[components:6 unknown:2]" {
		t.Errorf("got %q, %v, %v, %v", got, report.Details, report.Metrics, err)
	}
}

func TestAMisspeltListEntryIsRefused(t *testing.T) {
	for config, want := range map[string]string{
		`{"deny": ["GPLv3"]}`:          `did you mean "GPL-3.0-only"?`,
		`{"allow": ["MIT OR ISC"]}`:    `did you mean "MIT", "ISC"?`,
		`{"deny": ["GLP-*"]}`:          "not one SPDX licence id",
		`{"overrides": {"a": "ours"}}`: "LicenseRef-NAME",
	} {
		if _, err := run(config, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", config, err)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(mit + isc)
	f.Add("version 2 www@")
	f.Fuzz(func(t *testing.T, text string) {
		if got := project(map[string]string{"LICENSE": text + "\n\nYou must pay us.\n\nYou must not copy this."}); got != "" && !strings.Contains(got, "BUSL") {
			t.Errorf("added terms were read as %s", got)
		}
	})
}
