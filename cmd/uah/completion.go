package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

func init() {
	register("completion", forDevelopers, "Print the completion script for bash, zsh or fish.", &completionCmd{})
	register("complete", forPrograms, "List the words that can follow these.", &completeCmd{})
}

// The scripts ask the binary, so they never go stale. With no answer, the shell offers file names.
var completionScripts = map[string]string{
	"bash": `_uah() { COMPREPLY=($(uah complete -- "${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _uah uah
`,
	"zsh": `#compdef uah
_uah() { local -a next=(${(f)"$(uah complete -- "${(@)words[2,CURRENT]}")"}); (( $#next )) && compadd -a next || _files; }
compdef _uah uah
`,
	"fish": `complete -c uah -a '(uah complete -- (commandline -opc)[2..] (commandline -ct | string collect --allow-empty))'
`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return `Add one line to your shell's start-up file:

  source <(uah completion bash)
  source <(uah completion zsh)
  uah completion fish | source`
}

func (c completionCmd) Run(in *invocation) error {
	_, err := fmt.Fprint(in.out, completionScripts[c.Shell])
	return err
}

type completeCmd struct {
	Words []string `arg:"" optional:""`
}

func (c completeCmd) Run(in *invocation) error {
	parser, err := newParser(&globals{}, "")
	if err != nil || len(c.Words) == 0 {
		return err
	}
	typed, partial := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, word := range slices.Sorted(slices.Values(nextWords(parser.Model.Node, typed, partial))) {
		if strings.HasPrefix(word, partial) {
			in.out.Printf("%s\n", word)
		}
	}
	return nil
}

func nextWords(node *kong.Node, typed []string, partial string) []string {
	for _, word := range typed {
		if i := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	var words []string
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if len(typed) > 0 && typed[len(typed)-1] == "--"+flag.Name && !flag.IsBool() {
			return choices(flag.Value)
		}
		words = append(words, "--"+flag.Name)
	}
	if strings.HasPrefix(partial, "-") {
		return words
	}
	words = nil
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		words = append(words, choices(argument)...)
	}
	return words
}

func choices(value *kong.Value) []string {
	return slices.DeleteFunc(value.EnumSlice(), func(choice string) bool { return choice == "" })
}
