package detect

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

func (r repository) maven() []Gate {
	poms := r.folders("pom.xml")
	var gates []Gate
	for _, dir := range outermost(poms) {
		if modules, tests := r.testedModules(dir, poms); len(modules) > 0 {
			gates = append(gates, Gate{
				Ecosystem: "maven", Dir: dir, Tests: tests,
				Command: []string{r.wrapper(dir, "mvnw", ".cmd", "mvn"), "--batch-mode", "--fail-at-end", "test"},
				Reports: inEach(modules, "target/surefire-reports/TEST-*.xml"),
			})
		}
	}
	return gates
}

func (r repository) gradle() []Gate {
	builds := r.folders("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
	var gates []Gate
	for _, dir := range outermost(builds) {
		// A project with both builds has one set of tests, and a mobile app's android folder is built by its own tool.
		embedded := path.Base(dir) == "android" && (r.has(parent(dir), "package.json") || r.has(parent(dir), "pubspec.yaml"))
		if modules, tests := r.testedModules(dir, builds); len(modules) > 0 && !r.has(dir, "pom.xml") && !embedded {
			command := []string{r.wrapper(dir, "gradlew", ".bat", "gradle"), "--no-daemon", "--console=plain", "--continue"}
			if !r.ignores(dir, ".gradle") {
				command = append(command, "--project-cache-dir={scratch}/gradle")
			}
			gates = append(gates, Gate{
				Ecosystem: "gradle", Dir: dir, Tests: tests, Command: append(command, "test"),
				Reports: inEach(modules, "build/test-results/test{,*UnitTest}/TEST-*.xml"),
			})
		}
	}
	return gates
}

// outermost leaves out the folders below another, since one build runs all its modules.
func outermost(dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, nested := nearest(dirs, parent(dir))
		return isUntested(dir) || nested && dir != ""
	})
}

// testedModules returns the folders, relative to a build's root, whose tests it may run, and those tests.
func (r repository) testedModules(root string, manifests []string) (modules, tests []string) {
	for _, file := range r.files {
		if !below(root, file) || !slices.Contains([]string{".java", ".kt", ".scala", ".groovy"}, path.Ext(file)) {
			continue
		}
		inBuild := "/" + relative(root, file)
		if module, _, ok := strings.Cut(inBuild, "/src/test/"); ok {
			modules, tests = append(modules, strings.TrimPrefix(module, "/")), append(tests, inBuild[1:])
		} else if containsAny(inBuild, "/test/", "/tests/") && !strings.Contains(inBuild, "/src/main/") {
			module, _ := nearest(manifests, parent(file))
			modules, tests = append(modules, relative(root, module)), append(tests, inBuild[1:])
		}
	}
	slices.Sort(modules)
	return slices.Compact(modules), tests
}

// inEach makes one glob, since some modules may write no report. It names the
// modules because matches are removed before the run, and "**" could reach a committed fixture.
func inEach(modules []string, reports string) []string {
	prefixes := make([]string, len(modules))
	for i, module := range modules {
		prefixes[i] = strings.TrimPrefix(module+"/", "/")
	}
	if len(prefixes) == 1 {
		return []string{prefixes[0] + reports}
	}
	return []string{"{" + strings.Join(prefixes, ",") + "}" + reports}
}

// wrapper prefers the script that pins the build tool's version.
func (r repository) wrapper(dir, script, windowsSuffix, tool string) string {
	if runtime.GOOS == "windows" {
		script += windowsSuffix
	}
	for above := range upwards(dir) {
		if r.has(above, script) {
			return reach(dir, above, script)
		}
	}
	return tool
}
