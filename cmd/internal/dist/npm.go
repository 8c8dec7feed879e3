//go:build dist

package main

import (
	_ "embed"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// npmName is the package that people install. It depends on one package for each platform, of which npm takes the one that fits.
const npmName = "@universal-agent-harness/uah"

// npmCommand stands on the PATH for each of the two programs.
//
//go:embed npm/command.sh
var npmCommand string

func (p platform) npmName() string { return npmName + "-" + p.npmSystem + "-" + p.npmArch }

func npmPlatformPackage(b build) (files, error) {
	return npmPackage(b.npmName(), b.version, object{
		"description": "The programs of " + npmName + " for " + b.String(),
		"os":          []string{b.npmSystem}, "cpu": []string{b.npmArch},
		"preferUnplugged": true, // Yarn would keep the programs in a zip file
	}, slices.Concat(under("bin", b.programs), b.documents()))
}

func npmMainPackage(v version, built []platform) (files, error) {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return nil, err
	}
	members := []member{{"README.md", readme, 0o644}}
	commands, dependencies := object{}, object{}
	for _, program := range []string{"uah", "uah-hook"} {
		commands[program] = "bin/" + program
		members = append(members, member{"bin/" + program, []byte(strings.ReplaceAll(npmCommand, "PROGRAM", program)), 0o755})
	}
	for _, p := range built {
		dependencies[p.npmName()] = v.semantic()
	}
	return npmPackage(npmName, v, object{"description": summary, "bin": commands, "optionalDependencies": dependencies}, members)
}

// npmPackage names its file as "npm pack" would.
func npmPackage(name string, v version, manifest object, members []member) (files, error) {
	manifest["name"], manifest["version"], manifest["homepage"] = name, v.semantic(), homepage
	manifest["repository"] = object{"type": "git", "url": "git+" + homepage + ".git"}
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	data, err := tarball(under("package", append([]member{{"package.json", append(text, '\n'), 0o644}}, members...)))
	return files{strings.NewReplacer("@", "", "/", "-").Replace(name) + "-" + v.semantic() + ".tgz": data}, err
}
