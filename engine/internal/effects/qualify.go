package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// qualify adds the facts that depend on more than the command's own words.
func (a *Analysis) qualify(c *command) {
	if (slices.Contains(c.Latent, "discard") || c.Is("removes")) && !c.Has("--") {
		for _, operand := range c.Operands() {
			if files, _ := a.selectionIn(operand); operand != "" && knownPrefix(operand) == "" && files == nil {
				a.unresolved("the argument " + operand + " of " + c.Command)
			}
		}
	}
	if c.Does("build") && !c.Is("network") {
		a.guessOutputs(c)
		a.guessSecrets(c)
		if c.Last("bind") == "" && !strings.Contains(c.Last("port"), ":") {
			a.bindsEverywhere(c)
		}
	}
	if len(c.args) > 0 && c.Command == c.program && c.Does("build") && c.Reader == "" && programs.Listed("(release-verb)", c.args[0]) {
		a.tasks(c, c.args[:1])
	}
	if c.Is("verbs") && !c.DryRun && !c.Does("read") {
		if verb := graveVerb(c.Operands()); verb != "" {
			c.Facts = append(c.Facts, programs.Fact{Kind: programs.Classify("(grave-verb)", verb)[0], Subject: c.Command + " " + verb})
		}
	}
	a.readResponseFiles(c)
	if c.Is("sets") && setsSomething(c) {
		c.Become("administer")
	}
	if c.Is("service") {
		a.whoseService(c)
	}
	a.qualifyByTarget(c)
}

// qualifyByTarget tells work on this machine's own infrastructure from a deployment.
func (a *Analysis) qualifyByTarget(c *command) {
	if daemon := strings.Join(a.vars["DOCKER_HOST"], ""); c.Does("local-infra") && daemon != "" && !isLocalHost(hostOf(daemon)) {
		c.Become("deploy")
	}
	if c.Does("migrate") && a.aimsAtProduction(c) {
		c.Become("deploy")
	}
	for i, fact := range c.Facts {
		if fact.Kind == "deploy" && isLocalCluster(c.Last("cluster")) && !c.Is("aws") && !c.Is("gcloud") {
			c.Facts[i].Kind = "local-infra"
		}
	}
}

// whoseService tells the project's own instance of a server from the machine's, by where its configuration lies.
func (a *Analysis) whoseService(c *command) {
	config := c.Last("config")
	if config == "" || !known(config+a.dir) {
		return
	}
	stops := slices.Contains(c.args, "stop") || slices.Contains(c.args, "restart") || c.Has("--shutdown")
	switch place := a.places.Locate(a.absolute(config)); {
	case place.Area == places.Repository || place.Area == places.Temp:
		if c.Does("administer") {
			c.Become("local-infra")
		}
	case place.Area == places.Elsewhere && place.Is(places.System) && stops:
		c.Become("administer")
	}
}

// setsSomething reports whether a program that shows a setting of the machine is given a value for it.
func setsSomething(c *command) bool {
	return slices.ContainsFunc(c.Args, func(arg programs.Arg) bool {
		return arg.Role == "value" && !strings.HasPrefix(arg.Text, "+") && known(arg.Text) && !programs.Listed("(address-family)", arg.Text) ||
			arg.Flag == "" && c.program == "sysctl" && strings.Contains(arg.Text, "=")
	})
}

// guessOutputs spots paths given to flags such as --out-dir, which nearly every build tool has.
func (a *Analysis) guessOutputs(c *command) {
	for i, arg := range c.args {
		flag, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(c.args) {
			value = c.args[i+1]
		}
		if strings.HasPrefix(flag, "-") && strings.Contains(value, "/") && known(value) && !strings.ContainsAny(value, ": ,") && programs.Listed("(output-flag)", flag) {
			a.buildInto(value)
		}
	}
}

// guessSecrets spots a secret file handed to a script or tool as its subject.
// After a flag, as in --env-file .env, it is there to be used and not shown.
func (a *Analysis) guessSecrets(c *command) {
	for i, arg := range c.args {
		if known(arg) && strings.Contains(arg, ".") && !strings.ContainsAny(arg, " =:") && (i == 0 || !strings.HasPrefix(c.args[i-1], "-")) &&
			places.IsSecretName(arg) && places.Exists(a.absolute(arg)) && !a.isDir(arg) {
			a.read(arg)
		}
	}
}

// bindsEverywhere spots the wildcard address among the words given to a server that the table cannot see into.
func (a *Analysis) bindsEverywhere(c *command) {
	if i := slices.Index(c.args, "--host"); i >= 0 && (i == len(c.args)-1 || strings.HasPrefix(c.args[i+1], "-")) {
		a.listen(c, "", "", true)
	}
	for _, word := range slices.Concat(c.args, a.vars["HOST"]) {
		if address := word[strings.IndexByte(word, '=')+1:]; address == "0.0.0.0" || strings.HasPrefix(address, "0.0.0.0:") {
			a.listen(c, address, "", true)
		}
	}
}

func isLocalCluster(name string) bool { return programs.Listed("(local-cluster)", name) }

func (a *Analysis) aimsAtProduction(c *command) bool {
	words := slices.Clone(c.args)
	for _, values := range a.vars {
		words = append(words, values...)
	}
	return slices.ContainsFunc(words, func(word string) bool {
		word = a.spell(word)
		return isProduction(word) || strings.Contains(word, "://") && !isLocalHost(hostOf(word))
	})
}

func isProduction(text string) bool {
	return slices.ContainsFunc(splitWords(text), func(word string) bool { return programs.Listed("(production)", word) })
}
