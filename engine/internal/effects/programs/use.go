package programs

import (
	"cmp"
	"slices"
	"strings"
)

// A Use is one command line as the table reads it.
type Use struct {
	// Command is the program and its subcommands, such as "git stash drop".
	Command string
	// Known is false if the table lacks the program or the subcommand.
	Known bool
	Facts []Fact
	// Flags holds each flag given, in its long spelling where the table has one.
	Flags []string
	// Args holds the flags' values and then the operands.
	Args []Arg
	// Reader names the code that finishes the reading, for a program with a language of its own.
	Reader     string
	Extensions []string
	// Variables lists what the program reads from its environment in place of a flag.
	Variables []Variable
	// Latent holds the facts that flags could have added.
	Latent            []string
	DryRun, HasDryRun bool
	traits            []string
}

// A Fact is something a command does, and the words that say so.
type Fact struct{ Kind, Subject string }

// An Arg is an operand, or the value of Flag.
type Arg struct{ Role, Text, Flag string }

// Has reports whether the command was given any of the flags.
func (u *Use) Has(flags ...string) bool {
	return slices.ContainsFunc(u.Flags, func(f string) bool { return slices.Contains(flags, f) })
}

// Is reports whether the command has a trait.
func (u *Use) Is(trait string) bool { return slices.Contains(u.traits, trait) }

// Does reports whether the command has a fact.
func (u *Use) Does(kind string) bool {
	return slices.ContainsFunc(u.Facts, func(f Fact) bool { return f.Kind == kind })
}

// Become replaces the command's facts.
func (u *Use) Become(kind string) { u.Facts = []Fact{{kind, u.Command}} }

// All returns the arguments that have a role.
func (u *Use) All(role string) []string {
	var texts []string
	for _, arg := range u.Args {
		if arg.Role == role {
			texts = append(texts, arg.Text)
		}
	}
	return texts
}

// Last returns the last argument that has a role, or "".
func (u *Use) Last(role string) string {
	for _, arg := range slices.Backward(u.Args) {
		if arg.Role == role {
			return arg.Text
		}
	}
	return ""
}

// Operands returns the arguments that belong to no flag.
func (u *Use) Operands() []string {
	var texts []string
	for _, arg := range u.Args {
		if arg.Flag == "" {
			texts = append(texts, arg.Text)
		}
	}
	return texts
}

// Read reads the arguments of the program that [Name] called name.
func Read(name string, args []string) *Use {
	return read(name, cmp.Or(lookup(name), lookup(name+".*"), &entry{}), args)
}

func read(name string, root *entry, args []string) *Use {
	r := reading{Use: &Use{Command: name}}
	r.enter(root)
	r.scan(args)
	r.finish(args)
	return r.Use
}

// A reading is a Use under way.
type reading struct {
	*Use
	path     []*entry
	shape    []operand
	operands []string
	// stray is set after an unlisted flag, whose value the next word may be.
	stray   bool
	skipped []string
}

func (r *reading) entry() *entry { return r.path[len(r.path)-1] }

func (r *reading) enter(e *entry) {
	r.path = append(r.path, e)
	r.traits = append(r.traits, e.traits...)
	r.Variables = append(r.Variables, e.variables...)
	r.shape, r.operands, r.skipped = e.operands, nil, nil
	if e.reader != "" {
		r.Reader = e.reader
	}
	if e.extensions != nil {
		r.Extensions = e.extensions
	}
	if e.like != "" {
		r.Reader = ""
		r.enter(lookup(e.like))
	}
}

func (r *reading) scan(args []string) {
	flagsEnded := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case r.Is("raw"):
			r.operands = append(r.operands, args[i:]...)
			return
		case arg == "--" && !flagsEnded:
			flagsEnded = true
			r.Flags = append(r.Flags, arg)
		case len(arg) > 1 && arg[0] == '-' && !flagsEnded:
			i += r.flag(arg, args[i+1:])
		case len(arg) > 1 && arg[0] == '+' && r.Is("toggles"): // sh -n +n
			r.drop("dry")
			if strings.EqualFold(arg, "+o") {
				i++
			}
		case r.descend(arg):
		case r.atTail():
			r.operands = append(r.operands, args[i:]...)
			return
		default:
			r.operands = append(r.operands, arg)
		}
	}
}

// descend follows a subcommand, and reports whether the word is dealt with.
func (r *reading) descend(word string) bool {
	stray := r.stray
	r.stray = false
	here := r.entry()
	if len(here.children) == 0 || len(r.operands) > 0 && !r.Is("anywhere") {
		return false
	}
	next := here.child(word)
	if next == nil && r.Is("anywhere") {
		next = r.path[0].child(word)
	}
	if next == nil {
		skip := stray && len(r.shape) == 0 && len(r.skipped) == 0
		if skip {
			r.skipped = append(r.skipped, word)
		}
		return skip || strings.HasPrefix(word, "+") // cargo +nightly
	}
	if r.Is("anywhere") && len(r.operands) > 0 {
		r.Command += " " + strings.Join(r.operands, " ")
	}
	r.Command += " " + word
	r.enter(next)
	return true
}

// atTail reports whether the next operand starts words that belong to another program.
func (r *reading) atTail() bool {
	if len(r.operands) >= len(r.shape) {
		return false
	}
	role := r.shape[len(r.operands)].role
	return role == "command" || role == "line" || role == "script" || role == "rest" || role == "keys"
}

func (r *reading) finish(args []string) {
	here := r.entry()
	if len(r.Facts) == 0 {
		for _, kind := range here.facts {
			r.Facts = append(r.Facts, Fact{kind, r.Command})
		}
	}
	r.Known = len(r.Facts) > 0 || len(r.shape) > 0 || r.Reader != "" && len(here.children) == 0
	if len(here.children) > 0 && !r.Known {
		r.operands = append(r.skipped, r.operands...)
		if len(r.operands) == 0 {
			r.Known = true // Without a subcommand it prints its usage.
		} else {
			r.Command += " " + r.operands[0]
		}
	}
	for _, flags := range here.flags {
		for _, f := range flags {
			r.Latent = append(r.Latent, f.facts...)
			r.HasDryRun = r.HasDryRun || slices.Contains(f.traits, "dry")
		}
	}
	r.HasDryRun = r.HasDryRun || rehearses(r.find("--dry-run"))
	r.DryRun = r.Is("dry")
	if r.asksForHelp(args) || r.Is("lists") && len(r.operands) == 0 && !r.Has("-a") {
		r.Known, r.Reader, r.shape, r.traits, r.Variables = true, "", nil, nil, nil
		r.Become("read")
	} else if r.DryRun {
		r.Become("read")
	}
	r.assign()
}

// asksForHelp is strict, since BSD tools read a late --help as a file's name.
func (r *reading) asksForHelp(args []string) bool {
	if len(args) == 0 || r.Is("raw") {
		return false
	}
	branches := len(r.path[0].children) > 0
	switch args[len(args)-1] {
	case "--help", "--version", "-help", "-version":
		return len(r.Flags) == 1 && len(r.Args) == 0 && (len(r.operands) == 0 || len(r.path) > 1 && branches && args[len(args)-1] == "--help" ||
			!r.Known && (branches || areSubcommands(r.operands)))
	case "-h", "-v", "-V":
		alone := len(args) == 1 || args[len(args)-1] == "-h" && len(args) == strings.Count(r.Command, " ")+1
		return alone && r.Known && !r.Does("administer") && !r.Does("destroy-system")
	}
	return branches && len(r.path) == 1 && (args[0] == "help" || args[0] == "version")
}

// areSubcommands reports whether words look like a path of subcommands, and so not like files.
func areSubcommands(words []string) bool {
	const deepest = 3
	return len(words) <= deepest && !slices.ContainsFunc(words, func(word string) bool { return !IsPlainWord(word) })
}

// IsPlainWord reports whether a word is made only of small letters, dashes and colons, as subcommands are.
func IsPlainWord(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-:") == ""
}

// assign gives the operands their roles. One role may repeat, and takes
// whatever those before and after it leave.
func (r *reading) assign() {
	// Programs that share a line of the table differ in which flags take a value, so one may be a file after all.
	if slices.ContainsFunc(r.shape, func(o operand) bool { return o.role == "read" }) {
		for i := range r.Args {
			r.Args[i].Role = cmp.Or(r.Args[i].Role, "mention")
		}
	}
	rest := r.operands
	for i, o := range r.shape {
		n := min(1, len(rest))
		if o.many {
			n = max(len(rest)-(len(r.shape)-i-1), n)
		}
		if n == 0 && o.fallback != "" {
			r.Args = append(r.Args, Arg{Role: o.role, Text: o.fallback})
		}
		for _, text := range rest[:n] {
			r.Args = append(r.Args, Arg{Role: o.role, Text: text})
		}
		rest = rest[n:]
	}
	for _, text := range rest {
		r.Args = append(r.Args, Arg{Text: text})
	}
}
