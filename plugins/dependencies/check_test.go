package dependencies

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

type tree = map[string]string

func below(fixed string) [][]advisories.Event {
	return [][]advisories.Event{{{Kind: advisories.Introduced, Version: "0"}, {Kind: advisories.Fixed, Version: fixed}}}
}

var (
	always  = [][]advisories.Event{{{Kind: advisories.Introduced, Version: "0"}}}
	records = []advisories.Advisory{
		{Key: "npm qs", ID: "GHSA-1", Aliases: []string{"CVE-1"}, Ranges: below("6.5.3")},
		{Key: "npm qs", ID: "OTHER-1", Aliases: []string{"CVE-1"}, Ranges: below("6.5.3")},
		{Key: "npm qs", ID: "GHSA-2", Ranges: always, Modified: 1},
		{Key: "npm qs", ID: "GHSA-2", Ranges: always, Modified: 2, Withdrawn: true},
		{Key: "npm web", ID: "MAL-1", Ranges: always, Malicious: true},
		{Key: "npm chalk", ID: "MAL-2", Versions: []string{"5.6.1"}, Malicious: true},
		{Key: "npm little-known", ID: "MAL-3", Versions: []string{"1.0.0"}, Malicious: true},
		{Key: "pypi old-markup", ID: "PYSEC-1", Ranges: below("5.4")},
		{Key: "npm twice", ID: "GHSA-5", Ranges: below("1.10.0")},
		{Key: "npm twice", ID: "GHSA-6", Ranges: below("1.9.0")},
		{Key: "maven org.a:b", ID: "GHSA-3", Ranges: below("2.0")},
		{Key: "golang example.com/b", ID: "GO-1", Ranges: below("1.2.0")},
		{Key: "composer s/a", ID: "GHSA-4", Ranges: below("2.0.0")},
	}
	sources = []advisories.Source{{Ecosystems: map[string]int{"npm": 1, "pypi": 1, "maven": 1, "golang": 1, "composer": 1}}}
)

func requestFor(t testing.TB, now, before tree) (sdk.Request, fstest.MapFS) {
	var request sdk.Request
	files := fstest.MapFS{}
	add := func(role, name string, data []byte) {
		at := fmt.Sprint(len(files))
		files[at], request.Files = &fstest.MapFile{Data: data}, append(request.Files, sdk.File{Path: name, Role: role, At: at, Size: int64(len(data))})
	}
	var index bytes.Buffer
	writer := advisories.NewWriter(&index)
	for _, record := range records {
		if err := writer.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	setting, err := json.Marshal(advisories.Setting{HasBase: before != nil, Sources: sources})
	if err != nil || writer.Finish(sources[0]) != nil {
		t.Fatal("the index was not written")
	}
	add(advisories.RoleIndex, "osv", index.Bytes())
	add(advisories.RoleSetting, "setting", setting)
	for name, text := range now {
		if strings.Contains(name, "@") {
			add(advisories.RoleModule, name, []byte(text))
		} else {
			add(advisories.RoleList, name, []byte(text))
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(before))) {
		if before != nil && before[name] != now[name] {
			add(advisories.RoleBase, name, []byte(before[name]))
		}
	}
	return request, files
}

func describe(findings []sdk.Finding) string {
	var lines []string
	for _, f := range findings {
		age := map[any]string{true: "new ", false: "old "}[f.Facts["new"]]
		lines = append(lines, age+f.Rule+": "+f.Message)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// npmLock has express as its one direct dependency, and the entries under node_modules.
func npmLock(entries string) string {
	return `{"lockfileVersion": 3, "packages": {"": {"dependencies": {"express": "4"}},
		"node_modules/express": {"version": "4.0.0", "dependencies": {"middle": "1"}},
		"node_modules/middle": {"version": "1.0.0", "dependencies": {"qs": "6", "lodahs": "1"}}` + entries + `}}`
}

func qs(version string) string { return `, "node_modules/qs": {"version": "` + version + `"}` }

func TestWhatTheCheckFinds(t *testing.T) {
	const flawed = "vulnerable: qs@6.5.2 has GHSA-1 (CVE-1, OTHER-1), fixed in 6.5.3; brought in by express"
	lock := func(entries string) tree { return tree{"package-lock.json": npmLock(entries)} }
	with := func(files tree, name, text string) tree {
		files[name] = text
		return files
	}
	for name, c := range map[string]struct {
		now, before tree
		want        string
	}{
		"aliases are one finding, and a withdrawn record none": {lock(qs("6.5.2")), nil, flawed},
		"a fixed version":           {lock(qs("6.5.3")), nil, ""},
		"added":                     {lock(qs("6.5.2")), lock(qs("6.5.3")), "new " + flawed},
		"upgraded, and still there": {lock(qs("6.5.2")), lock(qs("6.5.1")), "old " + flawed},
		"a second affected version": {
			lock(qs("6.5.2") + `, "node_modules/x/node_modules/qs": {"version": "6.0.0"}`), lock(qs("6.5.2")),
			"new vulnerable: qs@6.0.0 has GHSA-1 (CVE-1, OTHER-1), fixed in 6.5.3\nold " + flawed,
		},
		"a moved project":       {tree{"app/package-lock.json": npmLock(qs("6.5.2"))}, lock(qs("6.5.2")), "old " + flawed},
		"a second project":      {with(lock(qs("6.5.2")), "app/package-lock.json", npmLock(qs("6.5.2"))), lock(qs("6.5.2")), "new " + flawed + "\nold " + flawed},
		"a workspace's package": {lock(`, "node_modules/web": {"link": true}, "web": {"name": "web", "version": "1.0.0"}`), nil, ""},
		"its public namesake":   {lock(`, "node_modules/web": {"version": "1.0.0"}`), nil, "malicious: web@1.0.0 is malicious, says MAL-1"},
		"a new script": {
			lock(`, "node_modules/chalk": {"version": "5.0.1", "hasInstallScript": true}`), lock(`, "node_modules/chalk": {"version": "5.0.0"}`),
			"new install-script: chalk@5.0.1 runs a script when it is installed",
		},
		"a script that was there": {
			lock(`, "node_modules/a": {"version": "2.0.0", "hasInstallScript": true}`), lock(`, "node_modules/a": {"version": "1.0.0", "hasInstallScript": true}`), "",
		},
		"a new lookalike":         {lock(`, "node_modules/lodahs": {"version": "1.0.0"}`), lock(""), "new lookalike: the name lodahs is one slip from lodash; brought in by express"},
		"an old one":              {lock(`, "node_modules/lodahs": {"version": "1.0.1"}`), lock(`, "node_modules/lodahs": {"version": "1.0.0"}`), ""},
		"a manifest that matches": {with(lock(""), "package.json", `{"dependencies": {"express": "^4.0.0"}}`), nil, ""},
		"one that does not": {
			with(lock(""), "package.json", `{"dependencies": {"express": "^5.0.0", "web": "^1"}}`), nil,
			"malicious: web is malicious, says MAL-1; a direct dependency\nunlocked: express is asked for as ^5.0.0, and package-lock.json has 4.0.0\n" +
				"unlocked: web is asked for, and package-lock.json does not have it",
		},
		"an override":            {with(lock(""), "package.json", `{"dependencies": {"express": "^5"}, "overrides": {"express": "4"}}`), nil, ""},
		"only in the lock file":  {with(lock(""), "package.json", `{}`), nil, "unlocked: express is not asked for, and package-lock.json has it as a direct dependency"},
		"no member of that lock": {with(lock(""), "example/package.json", `{"dependencies": {"a": "^1"}}`), nil, "unchecked: there is no lock file, so the versions that this installs were not checked"},
		"a removed lock file": {
			tree{"package.json": `{"dependencies": {"express": "^4"}}`}, with(lock(""), "package.json", `{"dependencies": {"express": "^4"}}`),
			"new unlocked: the change removes package-lock.json, so the versions that this installs were not checked",
		},
		"a broken one": {tree{"package-lock.json": "{"}, lock(""), "new unreadable: the file cannot be read: the file is empty or cut short"},
		"Python's names": {
			tree{"requirements.txt": "Old_Markup==5.3.1\nflask>=2\n"}, nil,
			"unchecked: flask was not checked for vulnerabilities, as it has no exact version\nvulnerable: Old_Markup@5.3.1 has PYSEC-1, fixed in 5.4",
		},
		"an included file": {
			tree{"requirements.txt": "-r base.txt\n--requirement=requirements-dev.txt\n", "requirements-dev.txt": ""}, nil, "unchecked: the requirements in base.txt were not checked",
		},
		"Go's graph": {
			tree{"go.mod": "module m\ngo 1.21\nrequire example.com/a v1.0.0\nrequire example.com/b v1.1.0 // indirect\n", "example.com/a@v1.0.0": "require example.com/b v1.0.0"}, nil,
			"vulnerable: example.com/b@v1.1.0 has GO-1, fixed in v1.2.0; brought in by example.com/a",
		},
		"a branch": {tree{"composer.lock": `{"packages": [{"name": "s/a", "version": "dev-main"}]}`}, nil, "unchecked: s/a@dev-main may have GHSA-4, whose versions cannot be compared with it"},
		"an SBOM": {
			tree{"package.json": `{"name": "web"}`, "bom.json": `{"bomFormat": "CycloneDX", "metadata": {"component": {"bom-ref": "app"}}, "components": [
				{"name": "web", "purl": "pkg:npm/web@1.0.0"}, {"bom-ref": "a", "purl": "pkg:npm/%40s/a@1.0.0"}, {"bom-ref": "b", "purl": "pkg:maven/org.a/b@1.0?type=jar"}],
				"dependencies": [{"ref": "app", "dependsOn": ["a"]}, {"ref": "a", "dependsOn": ["b"]}]}`}, nil,
			"vulnerable: org.a:b@1.0 has GHSA-3, fixed in 2.0; brought in by @s/a",
		},
		"a format that is not read": {tree{"pom.xml": "<project/>"}, nil, "unchecked: the dependencies here were not checked, as uah does not read this file"},
	} {
		report, err := Check(requestFor(t, c.now, c.before))
		if got := describe(report.Findings); err != nil || got != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", name, err, got, c.want)
		}
	}
}

func TestOneUpgradeIsAdvisedForAPackage(t *testing.T) {
	report, _ := Check(requestFor(t, tree{"package-lock.json": npmLock(`, "node_modules/twice": {"version": "1.0.0"}`)}, nil))
	if len(report.Findings) != 2 || report.Findings[1].Facts["fix"] != "upgrade twice to 1.10.0 or later" || report.Findings[1].Facts["fixed"] != "1.9.0" {
		t.Errorf("got %v", report.Findings)
	}
}

func TestNoAdvisoriesIsNoCountOfZero(t *testing.T) {
	report, _ := Check(requestFor(t, tree{"Gemfile.lock": "GEM\n  specs:\n    a (1.0)\n"}, nil))
	if _, counted := report.Metrics["vulnerable"]; counted || report.Details["summary"] != "1 package; not checked for vulnerabilities: no advisories for RubyGems" {
		t.Errorf("got %v, %v", report.Metrics, report.Details)
	}
}

func TestWhatAnInstallWouldAdd(t *testing.T) {
	request, files := requestFor(t, tree{"package-lock.json": npmLock("")}, nil)
	for typed, want := range map[string]string{
		"npm chalk":                       "",
		"npm chalk@5.6.1":                 "new malicious: chalk@5.6.1 is malicious, says MAL-2",
		"npm nice@npm:web@^1":             "new malicious: web is malicious, says MAL-1",
		"npm little-known":                "new malicious: some versions of little-known are malicious, says MAL-3",
		"npm qs@6":                        "",
		"npm qs@6.5.2":                    "new vulnerable: qs@6.5.2 has GHSA-1 (CVE-1, OTHER-1), fixed in 6.5.3",
		"npm middel":                      "new lookalike: the name middel is one slip from middle",
		"npm ./web":                       "",
		"npm web@github:a/web":            "",
		"pypi old.markup[c]==5.1":         "new vulnerable: old.markup@5.1 has PYSEC-1, fixed in 5.4",
		"golang example.com/b/cmd@v1.0.0": "new vulnerable: example.com/b@v1.0.0 has GO-1, fixed in v1.2.0",
		"composer s/a:1.0.0":              "new vulnerable: s/a@1.0.0 has GHSA-4, fixed in 2.0.0",
	} {
		ecosystem, argument, _ := strings.Cut(typed, " ")
		findings, _, err := CheckInstalls([]advisories.Install{{Ecosystem: ecosystem, Argument: argument}}, request, files, sources, own.Key{})
		if got := describe(findings); err != nil || got != want {
			t.Errorf("%s: %v\n got %s\nwant %s", typed, err, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(npmLock(qs("6.5.2")), `{"dependencies": {"express": "npm:qs@^5"}}`, "qs@6.5.2")
	f.Add(`{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:npm/qs@1"}]}`, "", "a==1")
	f.Fuzz(func(t *testing.T, list, manifest, argument string) {
		request, files := requestFor(t, tree{"package-lock.json": list, "bom.json": list, "package.json": manifest}, tree{"package.json": list})
		if _, err := Check(request, files); err != nil {
			t.Error(err)
		}
		for ecosystem := range advisories.Ecosystems {
			if _, _, err := CheckInstalls([]advisories.Install{{Ecosystem: ecosystem, Argument: argument}}, request, files, sources, own.Key{}); err != nil {
				t.Error(err)
			}
		}
	})
}
