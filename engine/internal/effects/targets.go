package effects

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// anyTarget stands for a name that is not known until the call runs.
const anyTarget = "*"

// A Target is the cluster, cloud account or workspace that a run will act on.
type Target struct {
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Profile   string `json:"profile,omitempty"`
	Project   string `json:"project,omitempty"`
	Workspace string `json:"workspace,omitempty"`
}

// Names returns a pointer to each of the target's names.
func (t *Target) Names() []*string {
	return []*string{&t.Context, &t.Namespace, &t.Profile, &t.Project, &t.Workspace}
}

// Variables lists the variables of the agent's environment that say which programs exist, and what they will act on.
func Variables() []string {
	return []string{
		"PATH", "KUBECONFIG", "HELM_KUBECONTEXT", "HELM_NAMESPACE", "AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AZURE_CONFIG_DIR",
		"CLOUDSDK_CONFIG", "CLOUDSDK_ACTIVE_CONFIG_NAME", "CLOUDSDK_CORE_PROJECT", "TF_WORKSPACE", "TF_DATA_DIR", "PULUMI_STACK",
	}
}

// inherit returns one of the [Variables] as the agent has it.
func (a *Analysis) inherit(name string) string {
	if a.env.Getenv == nil || !a.places.Local() || !slices.Contains(Variables(), name) {
		return ""
	}
	return withoutHoles(a.env.Getenv(name))
}

// setting returns a variable as a program would find it, or "".
func (a *Analysis) setting(name string) string {
	if values, ok := a.vars[name]; ok {
		return strings.Join(values, " ")
	}
	return a.inherit(name)
}

// surroundings returns what, beside its words, may make a command act on another target than it did earlier in the call.
func (a *Analysis) surroundings(c *command) (settings []string) {
	if len(a.vars)+len(a.chosen) == 0 {
		return nil
	}
	for _, name := range Variables() {
		settings = append(settings, a.vars[name]...)
	}
	for _, v := range c.Variables {
		settings = append(settings, a.vars[v.Name]...)
	}
	return append(settings, fmt.Sprint(a.chosen))
}

// readVariables gives a command the arguments that it takes from its environment. A flag wins over a variable.
func (a *Analysis) readVariables(c *command) {
	for _, v := range c.Variables {
		if value := a.setting(v.Name); v.Role == "options" && value != "" {
			c.args = a.withOptions(c, value)
			c.Use = a.env.Table.Read(c.program, c.args)
		}
	}
	for _, v := range c.Variables {
		if value := a.setting(v.Name); v.Role != "options" && value != "" && c.Last(v.Role) == "" {
			c.Args = append(c.Args, programs.Arg{Role: v.Role, Text: value, Flag: "$" + v.Name})
		}
	}
}

// withOptions puts the words of a variable such as TAR_OPTIONS among a command's own.
func (a *Analysis) withOptions(c *command, options string) []string {
	// What the agent's environment had there, as in GOFLAGS="$GOFLAGS -v", is not the call's doing.
	if t := a.taintOf(options); t.downloaded || t.decoded {
		a.unresolved("the options " + options + " of " + c.program)
	}
	options = a.fill(options, func(*hole) string { return "" })
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(options))
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") { // A subcommand, or tar's old style, stays first.
		return slices.Concat(c.args, words)
	}
	return slices.Concat(words, c.args)
}

// targetOf works out what a command acts on: from its own words, from what an
// earlier command of the call chose, or else from its program's configuration.
func (a *Analysis) targetOf(c *command) (t Target) {
	given := func(role string) string {
		key := role
		if role != "cluster" && role != "namespace" { // These are shared through the kubeconfig.
			key += " " + c.program
		}
		if value := c.Last(role); value != "" && c.Is("chooses") {
			a.chosen[key] = value
		}
		if role == "cluster" && !c.Is("kubernetes") || role == "namespace" && !c.Is("kubernetes") {
			return c.Last(role)
		}
		return cmp.Or(c.Last(role), a.chosen[key])
	}
	t = Target{given("cluster"), given("namespace"), given("profile"), given("project"), given("workspace")}
	switch {
	case c.Is("kubernetes"):
		a.kubernetesTarget(c, &t)
	case c.Is("aws"):
		t.Profile = cmp.Or(t.Profile, "default")
	case c.Is("gcloud"):
		a.gcloudTarget(&t)
	case c.Is("azure") && t.Project == "":
		t.Project = a.azureSubscription()
	case c.Is("terraform") && t.Workspace == "":
		t.Workspace = cmp.Or(strings.TrimSpace(a.configuration(cmp.Or(a.setting("TF_DATA_DIR"), ".terraform")+"/environment")), "default")
	}
	for _, name := range t.Names() {
		if !known(*name) || *name == "-" {
			*name = anyTarget
		}
	}
	return t
}

// configuration returns a program's settings file: "" if there is none, and a hole if it cannot be seen.
func (a *Analysis) configuration(file string) string {
	file = a.absolute(file)
	if _, made := a.contents[file]; made || !known(file) || !a.places.Local() {
		return a.unknown(file)
	}
	text, ok := peek(file)
	if len(text) > maxCommandBytes || !ok && places.Exists(file) {
		return a.unknown(file)
	}
	return strings.TrimPrefix(text, "\uFEFF")
}

// kubernetesTarget merges kubeconfig files as kubectl does: the first to set a value wins.
func (a *Analysis) kubernetesTarget(c *command, t *Target) {
	type kubeconfig struct {
		Current  string `yaml:"current-context"`
		Contexts []struct {
			Name    string
			Context struct{ Namespace string }
		}
	}
	var configs []kubeconfig
	for _, file := range filepath.SplitList(cmp.Or(c.Last("kubeconfig"), a.setting("KUBECONFIG"), a.value("HOME")+"/.kube/config")) {
		var config kubeconfig
		if text := a.configuration(a.named(file)); !known(file) || !known(text) || yaml.Unmarshal([]byte(text), &config) != nil {
			config.Current = anyTarget
		}
		t.Context, configs = cmp.Or(t.Context, config.Current), append(configs, config)
	}
	for _, config := range configs {
		for _, context := range config.Contexts {
			if context.Name == t.Context {
				t.Namespace = cmp.Or(t.Namespace, context.Context.Namespace, "default")
			}
		}
	}
}

func (a *Analysis) gcloudTarget(t *Target) {
	dir := cmp.Or(a.setting("CLOUDSDK_CONFIG"), a.value("HOME")+"/.config/gcloud")
	t.Profile = cmp.Or(t.Profile, strings.TrimSpace(a.configuration(dir+"/active_config")), "default")
	text := a.configuration(dir + "/configurations/config_" + t.Profile)
	if !known(text) {
		t.Project = cmp.Or(t.Project, text)
	}
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "project" {
			t.Project = cmp.Or(t.Project, strings.TrimSpace(value))
		}
	}
}

func (a *Analysis) azureSubscription() string {
	text := a.configuration(cmp.Or(a.setting("AZURE_CONFIG_DIR"), a.value("HOME")+"/.azure") + "/azureProfile.json")
	var profile struct {
		Subscriptions []struct {
			Name      string
			IsDefault bool
		}
	}
	if text != "" && json.Unmarshal([]byte(text), &profile) != nil {
		return anyTarget
	}
	for _, subscription := range profile.Subscriptions {
		if subscription.IsDefault {
			return subscription.Name
		}
	}
	return ""
}
