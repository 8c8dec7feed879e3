package sbom

import (
	"fmt"
	"strings"
	"testing"
)

var documents = map[string]string{
	"CycloneDX JSON": `{"bomFormat": "CycloneDX", "specVersion": "1.6", "metadata": {"component": {"name": "us"}}, "components": [
		{"name": "a", "version": "1", "licenses": [{"license": {"id": "MIT"}}, {"license": {"name": "ISC License"}}],
		 "components": [{"name": "b", "evidence": {"licenses": [{"expression": "Zlib"}]}}]}, {"type": "file", "name": "go.mod"}, {"name": "c"}]}`,
	"CycloneDX XML": `<?xml version="1.0"?><bom xmlns="http://cyclonedx.org/schema/bom/1.5">
		<metadata><tools><components><component><name>tool</name></component></components></tools><component><name>us</name></component></metadata>
		<components><component type="library"><supplier><name>someone</name></supplier><name>a</name><version>1</version>
		<licenses><license><id>MIT</id></license><license><name>ISC License</name></license></licenses>
		<components><component><name>b</name><evidence><licenses><expression>Zlib</expression></licenses></evidence></component></components>
		</component><component><name>c</name><licenses/></component></components></bom>`,
	"SPDX JSON": `{"spdxVersion": "SPDX-2.3", "packages": [
		{"name": "a", "versionInfo": "1", "licenseConcluded": "MIT AND ISC", "licenseDeclared": "MIT"},
		{"name": "b", "licenseConcluded": "NOASSERTION", "licenseDeclared": "Zlib"}, {"name": "c", "licenseDeclared": "NONE"}]}`,
	"SPDX tag-value": "SPDXVersion: SPDX-2.3\nPackageName: a\nPackageVersion: 1\nPackageLicenseConcluded: (MIT AND ISC)\n" +
		"PackageComment: <text>see\nPackageName: quoted\n</text>\nPackageName: b\nPackageLicenseDeclared: Zlib\nPackageName: c\n",
}

func show(list []Component, err error) string {
	var parts []string
	for _, c := range list {
		parts = append(parts, fmt.Sprintf("%s@%s=%s", c.Name, c.Version, c.Licence.Text))
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(parts, ", ")
}

func TestEveryFormatListsTheSameComponents(t *testing.T) {
	for format, text := range documents {
		if got := show(Read([]byte(text))); got != "a@1=MIT AND ISC, b@=Zlib, c@=" {
			t.Errorf("%s: got %s", format, got)
		}
	}
}

func TestPythonsWaysOfNamingALicence(t *testing.T) {
	const approved = `{"license": {"name": "License :: OSI Approved :: `
	for licences, want := range map[string]string{
		approved + `Apache Software License"}}, {"license": {"id": "Apache-2.0"}}`:                                                               "Apache-2.0",
		approved + `MIT License"}}, ` + approved + `Apache Software License"}}, {"expression": "MIT OR Apache-2.0"}`:                             "MIT OR Apache-2.0",
		approved + `GNU Library or Lesser General Public License (LGPL)"}}, {"license": {"name": "LGPLv3"}}`:                                     "LGPL-3.0-only",
		approved + `GNU General Public License v2 or later (GPLv2+)"}}`:                                                                          "GPL-2.0-or-later",
		approved + `ISC License (ISCL)"}}, {"license": {"name": "License :: OSI Approved"}}`:                                                     "ISC",
		approved + `BSD License"}}, {"license": {"id": "MIT"}}`:                                                                                  "MIT AND License :: OSI Approved :: BSD License",
		approved + `BSD License"}}, {"license": {"name": "declared license of 'a'", "text": {"content": "3-Clause BSD"}}}`:                       "BSD-3-Clause",
		`{"license": {"id": "MIT"}}, {"license": {"name": "declared license file: AUTHORS", "text": {"content": "QW5u", "encoding": "base64"}}}`: "MIT",
		`{"license": {"name": "MIT (for research only)"}}`:                                                                                       "MIT (for research only)",
	} {
		if got := show(Read([]byte(`{"bomFormat": "CycloneDX", "components": [{"name": "a", "licenses": [` + licences + `]}]}`))); got != "a@="+want {
			t.Errorf("%s: got %s, want %s", licences, got, want)
		}
	}
}

func TestALicenseRefIsReadAsWhatItStandsFor(t *testing.T) {
	for _, c := range [][4]string{
		{"LicenseRef-1", "GNU General Public License v3", "NOASSERTION", "GPL-3.0-only"},
		{"MIT OR LicenseRef-1", "NOASSERTION", "AGPLv3", "MIT OR AGPL-3.0-only"},
		{"LicenseRef-GPLv2", "", "", "GPL-2.0-only"},
		{"LicenseRef-GNU-GPL", "", "", "GNU GPL"},
		{"BSD-3-Clause AND LicenseRef-1", "BSD License", "", "BSD-3-Clause"},
		{"LicenseRef-1", "Acme's own", "Ask us.", "LicenseRef-1"},
		{"LicenseRef-1", "MIT", strings.Repeat("You must not use this. ", 20), "LicenseRef-1"},
	} {
		for _, text := range []string{
			`{"spdxVersion": "SPDX-2.3", "packages": [{"name": "a", "licenseDeclared": "%s"}],
				"hasExtractedLicensingInfos": [{"licenseId": "LicenseRef-1", "name": "%s", "extractedText": "%s"}]}`,
			"SPDXVersion: SPDX-2.3\nPackageName: a\nPackageLicenseDeclared: %s\nLicenseID: LicenseRef-1\nLicenseName: %s\nExtractedText: <text>%s\n</text>\n",
		} {
			if got := show(Read(fmt.Appendf(nil, text, c[0], c[1], c[2]))); got != "a@="+c[3] {
				t.Errorf("%v: got %s", c, got)
			}
		}
	}
}

func TestWhatScannersListBesideDependenciesIsLeftOut(t *testing.T) {
	for _, text := range []string{
		`{"bomFormat": "CycloneDX", "components": [{"name": "a"}, {"type": "operating-system", "name": "alpine"},
			{"type": "application", "name": "go.mod", "properties": [{"name": "aquasecurity:trivy:Class", "value": "lang-pkgs"}]},
			{"name": "actions/checkout", "properties": [{"name": "syft:package:type", "value": "github-action"}]}]}`,
		`<bom xmlns="http://cyclonedx.org/schema/bom/1.5"><components><component><name>a</name></component><component type="application">
			<name>go.mod</name><properties><property name="aquasecurity:trivy:Class">lang-pkgs</property></properties></component></components></bom>`,
		`{"spdxVersion": "SPDX-2.3", "documentDescribes": ["SPDXRef-us"], "packages": [{"name": "a"}, {"name": "us", "SPDXID": "SPDXRef-us"},
			{"name": "go.mod", "SPDXID": "SPDXRef-Application-1"}, {"name": "b", "externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:githubactions/b"}]}]}`,
		`{"spdxVersion": "SPDX-2.3", "documentDescribes": ["SPDXRef-a"], "packages": [{"name": "a", "SPDXID": "SPDXRef-a"}]}`,
		"SPDXVersion: SPDX-2.3\nSPDXID: SPDXRef-DOCUMENT\nPackageName: us\nSPDXID: SPDXRef-us\nFileName: f\nSPDXID: SPDXRef-f\nPackageName: a\n" +
			"Relationship: SPDXRef-DOCUMENT DESCRIBES SPDXRef-us\n",
	} {
		if got := show(Read([]byte(text))); got != "a@=" {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestWhatIsNoWholeSBOMIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		documents["CycloneDX JSON"][:200]:                                  "cut short",
		documents["CycloneDX XML"][:400]:                                   "cut short",
		documents["SPDX tag-value"][:120]:                                  "cut short",
		`{"bomFormat": "CycloneDX", "specVersion": "2.0"}`:                 "CycloneDX 2.0 is newer",
		`{"@graph": []}`:                                                   "SPDX 3 is newer",
		`{"bomFormat": "CycloneDX", "components": [{}], "components": []}`: "given twice",
		`{"components": []}`:                                               "not a CycloneDX",
		`<project/>`:                                                       "not a CycloneDX",
		"":                                                                 "not a CycloneDX",
	} {
		if got := show(Read([]byte(text))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestLockFiles(t *testing.T) {
	for got, want := range map[string]string{
		show(ReadNPM([]byte(`{"lockfileVersion": 3, "packages": {"": {"name": "us"}, "web": {}, "node_modules/web": {"link": true},
			"node_modules/@s/a": {"version": "1", "license": {"type": "MIT"}}, "node_modules/@s/a/node_modules/b": {"license": ["ISC", "Zlib"]}}}`))): "@s/a@1=MIT, b@=ISC OR Zlib",
		show(ReadNPM([]byte(`{"lockfileVersion": 1, "dependencies": {"a": {"version": "1", "dependencies": {"b": {"version": "2"}}}}}`))): "a@1=, b@2=",
		show(ReadComposer([]byte(`{"packages": [{"name": "s/a", "license": ["MIT"]}], "packages-dev": [{"name": "s/b"}]}`))):              "s/a@=MIT, s/b@=",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range documents {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, read := range []func([]byte) ([]Component, error){Read, ReadNPM, ReadComposer} {
			if _, err := read(text); err != nil && err.Error()[0]-'0' > 9 {
				t.Errorf("%q does not start with a line", err)
			}
		}
	})
}
