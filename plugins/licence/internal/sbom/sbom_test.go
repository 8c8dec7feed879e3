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

func TestWhatIsNoWholeSBOMIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		documents["CycloneDX JSON"][:200]:                  "cut short",
		documents["CycloneDX XML"][:400]:                   "cut short",
		documents["SPDX tag-value"][:120]:                  "cut short",
		`{"bomFormat": "CycloneDX", "specVersion": "2.0"}`: "CycloneDX 2.0 is newer",
		`{"@graph": []}`:                                   "SPDX 3 is newer",
		`{"components": []}`:                               "not a CycloneDX",
		`<project/>`:                                       "not a CycloneDX",
		"":                                                 "not a CycloneDX",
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
