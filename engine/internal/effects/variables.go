package effects

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

func (a *Analysis) set(name string, values ...string) {
	if a.vars == nil {
		a.vars = map[string][]string{}
	}
	a.vars[name] = values
}

func (a *Analysis) value(name string) string { return strings.Join(a.variable(name), " ") }

// variable returns the elements of a variable; most have one.
func (a *Analysis) variable(name string) []string {
	if values, ok := a.lookup(name); ok {
		return values
	}
	h := hole{label: "$" + name}
	if isCredential(name) {
		h.variable = "$" + name
	}
	return []string{a.hole(h)}
}

func isCredential(name string) bool {
	return slices.Contains(programs.Classify("(variable)", name), "secret")
}

// lookup returns a variable's value, unless that lies in the agent's environment.
func (a *Analysis) lookup(name string) ([]string, bool) {
	if values, ok := a.vars[name]; ok {
		return values, true
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 && a.params != nil {
		return a.params[min(n-1, len(a.params)):min(n, len(a.params))], true
	}
	var value string
	switch name {
	case "@", "*":
		return a.params, a.params != nil
	case "IFS":
		value = " \t\n"
	case "PWD":
		value = a.dir
	case "HOME":
		value = a.places.Home
	case "GOPATH":
		value = a.places.Home + "/go"
	case "TMPDIR", "TMP", "TEMP":
		value = a.places.Temp
	case "?", "$", "!", "#", "RANDOM", "UID", "EUID", "PPID", "BASHPID", "SECONDS", "EPOCHSECONDS", "LINENO", "PIPESTATUS":
		value = someNumber
	case "USER", "LOGNAME", "HOSTNAME", "OSTYPE":
		value = someName
	}
	return []string{value}, value != ""
}

func (a *Analysis) assign(as *syntax.Assign) {
	name := as.Name.Value
	var values []string
	if as.Array != nil {
		for _, element := range as.Array.Elems {
			if element.Value != nil {
				values = append(values, a.fields(element.Value)...)
			}
		}
	} else {
		values = []string{a.text(as.Value)}
	}
	switch {
	case as.Index != nil:
		a.substitutions(as.Index)
		if n, ok := literalIndex(as.Index); ok && n < len(a.vars[name]) {
			values = slices.Replace(slices.Clone(a.vars[name]), n, n+1, values...)
		} else {
			values = slices.Concat(a.vars[name], values)
		}
	case as.Append && as.Array != nil:
		values = slices.Concat(a.variable(name), values)
	case as.Append:
		values = []string{a.value(name) + values[0]}
	}
	a.export(name, values...)
}

// assignPrivately follows an assignment that stands alone. It exports nothing that was not exported before.
func (a *Analysis) assignPrivately(as *syntax.Assign) {
	name := as.Name.Value
	if _, had := a.lookup(name); !had && a.vars["-a"] == nil {
		setAttribute(&a.private, name, true)
	}
	a.assign(as)
}

// export sets a variable, and notes what other programs will make of it.
func (a *Analysis) export(name string, values ...string) {
	value := strings.Join(values, " ")
	if len(value) > maxCommandBytes {
		a.giveUp("a variable this large")
		values = []string{a.unknown("$" + name)}
	}
	if a.constant[name] {
		values = []string{a.unknown("$"+name, value, a.value(name))}
	}
	a.set(name, values...)
	a.pieces = append(a.pieces, value)
	if a.markSettings(value); isSecretName(name) || isCredential(name) {
		a.markNamed(value)
	}
	for _, kind := range programs.Classify("(variable)", name) {
		switch kind {
		case "secret", "plain":
		case "registry", "proxy":
			a.through(kind, value)
		case "command":
			a.shell(value, name, "")
		case "perl-options", "node-options":
			a.interpreterOptions(kind, name, value)
		case "prompt":
			a.source(`: "`+value+`"`, "")
		case "script":
			a.script("shell", value, name, nil, "")
		case "git-setting":
			key, setting, _ := strings.Cut(strings.ReplaceAll(value, "'", ""), "=")
			a.gitSetting(key, setting)
		case "git-key", "git-value": // GIT_CONFIG_KEY_0 and GIT_CONFIG_VALUE_0, in either order
			n := name[strings.LastIndexByte(name, '_'):]
			if key, ok := a.vars["GIT_CONFIG_KEY"+n]; ok {
				a.gitSetting(strings.Join(key, ""), strings.Join(a.vars["GIT_CONFIG_VALUE"+n], ""))
			}
		default:
			a.Fact(kind, name+"="+value)
		}
	}
}

// declare follows export, local and their kin.
func (a *Analysis) declare(decl *syntax.DeclClause) string {
	d := declaration{variant: decl.Variant.Value}
	var named []string
	for _, as := range decl.Args {
		switch {
		case as.Name != nil && !as.Naked:
			a.declareOne(d, as.Name.Value, func() { a.assign(as) })
			named = append(named, "")
		case as.Name != nil:
			a.declareOne(d, as.Name.Value, nil)
			named = append(named, as.Name.Value)
		default:
			for _, word := range a.fields(as.Value) {
				if name, value, ok := strings.Cut(word, "="); ok {
					a.declareOne(d, name, func() { a.export(name, value) })
				} else if strings.HasPrefix(word, "-") {
					d.flags += word
					continue
				}
				named = append(named, "")
			}
		}
	}
	switch {
	case strings.Contains(d.flags, "n") && d.variant != "export":
		a.unresolved("a variable that refers to another")
	case strings.ContainsAny(d.flags, "fF"):
	case len(named) == 0 || strings.Contains(d.flags, "p"):
		return a.environment(named)
	}
	return ""
}

// A declaration is a command such as "local -r".
type declaration struct{ variant, flags string }

// declareOne gives one variable its attributes, and its value if assign is set.
func (a *Analysis) declareOne(d declaration, name string, assign func()) {
	if strings.ContainsAny(d.flags, "fFp") {
		return
	}
	_, had := a.lookup(name)
	_, wasLocal := a.shadowed[name]
	local := a.shadowed != nil && d.variant != "export" && d.variant != "readonly" && !strings.Contains(d.flags, "g")
	if local {
		a.makeLocal(name)
	}
	if assign != nil {
		assign()
	} else if local && !wasLocal {
		a.set(name, "")
	}
	if exports := d.variant == "export" || strings.Contains(d.flags, "x"); exports || !had && assign != nil {
		setAttribute(&a.private, name, !exports || strings.Contains(d.flags, "n"))
	}
	if !local && (d.variant == "readonly" || strings.Contains(d.flags, "r")) {
		setAttribute(&a.constant, name, true)
	}
}

// environment returns what printing the named variables, or all of them, gives.
func (a *Analysis) environment(names []string) string {
	if len(names) == 0 {
		return a.hole(hole{label: allVariables, taint: taint{variable: allVariables}})
	}
	var out strings.Builder
	for _, name := range names {
		if !known(name) {
			return a.environment(nil)
		}
		out.WriteString(a.value(name) + "\n")
	}
	return out.String()
}

// spreads reports whether a quoted expansion gives one word for each element.
func spreads(p *syntax.ParamExp) bool {
	index, ok := p.Index.(*syntax.Word)
	return !p.Length && (p.Param != nil && p.Param.Value == "@" || ok && index.Lit() == "@")
}

func (a *Analysis) param(p *syntax.ParamExp) []string {
	if p.Param == nil {
		return []string{a.unknown("an expansion")}
	}
	name := p.Param.Value
	if p.Excl && (p.Index != nil || p.Names != 0) { // The keys of an array, or the names of variables.
		return []string{a.unknown("${!" + name + "…}")}
	} else if p.Excl {
		if name = a.value(name); !known(name) {
			return []string{a.hole(hole{label: "${!" + p.Param.Value + "}", taint: taint{variable: allVariables}})}
		}
	}
	values := a.element(a.variable(name), p.Index)
	switch {
	case p.Length:
		return []string{someNumber}
	case p.Slice != nil:
		a.substitutions(p)
		return []string{a.hole(hole{label: "${" + name + ":…}", taint: a.taintOf(values...)})}
	case p.Repl != nil:
		from, to := a.text(p.Repl.Orig), a.text(p.Repl.With)
		return a.rewrite(name, values, known(from) && !strings.ContainsAny(from, "*?[#%"), func(value string) string {
			if p.Repl.All && len(value)*len(to) < maxCommandBytes {
				return strings.ReplaceAll(value, from, to)
			}
			return strings.Replace(value, from, to, 1)
		})
	case p.Exp != nil:
		return a.operate(name, values, p.Exp.Op, a.text(p.Exp.Word))
	}
	return values
}

func (a *Analysis) element(values []string, index syntax.ArithmExpr) []string {
	if index == nil {
		return values
	}
	a.substitutions(index)
	if n, ok := literalIndex(index); ok && n < len(values) {
		return values[n : n+1]
	}
	if word, ok := index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") || len(values) == 0 {
		return values
	}
	return []string{a.oneOf("an element of an array", values)}
}

func literalIndex(index syntax.ArithmExpr) (int, bool) {
	word, ok := index.(*syntax.Word)
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(word.Lit())
	return n, err == nil && n >= 0
}

func (a *Analysis) operate(name string, values []string, op syntax.ParExpOperator, arg string) []string {
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if _, ok := a.lookup(name); ok && strings.Join(values, "") != "" || !ok && (arg == "" || isCredential(name)) {
			return values
		}
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			a.set(name, arg)
		}
		return []string{arg}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return []string{arg}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.UpperAll:
		return a.rewrite(name, values, true, strings.ToUpper)
	case syntax.LowerAll:
		return a.rewrite(name, values, true, strings.ToLower)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		trim := trimmer(op, arg)
		return a.rewrite(name, values, trim != nil && known(arg), trim)
	}
	if op == syntax.OtherParamOps && arg == "P" { // Expanding a prompt runs the commands in it.
		a.source(`: "`+strings.Join(values, " ")+`"`, "")
	}
	return a.rewrite(name, values, false, nil)
}

// trimmer returns the function that ${v#glob} or one of its kin applies, or nil.
func trimmer(op syntax.ParExpOperator, glob string) func(string) string {
	mode := pattern.Mode(0)
	if op == syntax.RemSmallPrefix {
		mode = pattern.Shortest
	}
	expr, err := pattern.Regexp(glob, mode)
	switch op {
	case syntax.RemSmallSuffix:
		expr = "^(.*)(?:" + expr + ")$"
	case syntax.RemLargeSuffix:
		expr = "^(.*?)(?:" + expr + ")$"
	default:
		expr = "^(?:" + expr + ")(.*)$"
	}
	re, compileErr := regexp.Compile(expr)
	if err != nil || compileErr != nil {
		return nil
	}
	return func(value string) string { return re.ReplaceAllString(value, "$1") }
}

// rewrite applies f to each value that is known, or that stands for a selection of files.
func (a *Analysis) rewrite(name string, values []string, exact bool, f func(string) string) []string {
	rewritten := make([]string, len(values))
	for i, value := range values {
		files, spell := a.selectionIn(value)
		switch {
		case exact && known(value):
			rewritten[i] = f(value)
		case exact && files != nil:
			renamed := *files
			renamed.rename = func(path string) string { return f(spell(path)) }
			rewritten[i] = a.hole(hole{label: "${" + name + "…}", files: &renamed})
		default:
			rewritten[i] = a.unknown("${"+name+"…}", value)
		}
	}
	return rewritten
}
