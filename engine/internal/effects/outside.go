package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// Outside is what a call exchanges with other people.
type Outside struct {
	// Sources names the outside content that the call reads.
	Sources []string `json:"sources,omitempty"`
	Sends   []Send   `json:"sends,omitempty"`
}

// A Send is what one host may learn from a call.
type Send struct {
	Host string `json:"host"`
	// Data is "file" for what a file or a command of this machine supplies, "commits" for a push or
	// a place to push to, and "text" if the call spells out all that it sends.
	Data string `json:"data"`
	// Longest is the length of the longest argument, and LongestWord that of the longest run of letters and digits.
	Longest     int `json:"longest,omitempty"`
	LongestWord int `json:"longest_word,omitempty"`
	// Origin is true of commits for the host of the repository's own remote.
	Origin bool `json:"origin,omitempty"`
}

// What a send holds.
const (
	SendsText    = "text"
	SendsFile    = "file"
	SendsCommits = "commits"
)

// WebSearch adds the effects of a search, or of another request that names no address.
func (a *Analysis) WebSearch(tool string) {
	a.Fact("contact", tool)
	a.noteSources(tool)
}

func (a *Analysis) noteSources(names ...string) {
	a.effects.Outside.Sources = append(a.effects.Outside.Sources, a.spellAll(names)...)
}

// noteSend records that each of the hosts gets the texts.
func (a *Analysis) noteSend(hosts []string, data string, texts ...string) {
	send := Send{Data: data}
	for _, text := range texts {
		send.Longest = max(send.Longest, len(text))
		for word := range strings.FieldsFuncSeq(text, isNotAlphanumeric) {
			send.LongestWord = max(send.LongestWord, len(word))
		}
	}
	for _, send.Host = range otherMachines(hosts) {
		a.effects.Outside.Sends = append(a.effects.Outside.Sends, send)
	}
}

func isNotAlphanumeric(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
}

func otherMachines(hosts []string) []string {
	return slices.DeleteFunc(slices.Clone(hosts), isLocalHost)
}

// noteFetch records a request for an address that is spelt out.
func (a *Analysis) noteFetch(hosts []string, address string) {
	a.noteSources(otherMachines(hosts)...)
	a.noteSend(hosts, SendsText, address)
}

// noteMCP records an MCP tool's result as outside content, unless the tool is uah's own.
func (a *Analysis) noteMCP(name string) {
	// Some runtimes join the server's name to the tool's.
	for _, prefix := range []string{"uah/", "uah_", "uah-"} {
		if tool, ok := strings.CutPrefix(name, prefix); ok && programs.Listed("(own-tool)", tool) {
			return
		}
	}
	a.noteSources(name)
}

// noteInline records the requests of inline code, which may send whatever the code holds.
func (a *Analysis) noteInline(hosts, addresses, held []string) {
	a.noteSources(otherMachines(hosts)...)
	data := SendsText
	if slices.ContainsFunc(held, func(text string) bool { return a.holdsData(text, false) }) {
		data = SendsFile
	}
	a.noteSend(hosts, data, addresses...)
}

// holdsData reports whether a file or a command supplies some of a text. A variable of the environment does not count.
func (a *Analysis) holdsData(text string, evenDownloads bool) (holds bool) {
	a.fill(text, func(h *hole) string {
		isVariable := strings.HasPrefix(h.label, "$") && !strings.Contains(h.label, "(")
		holds = holds || !isVariable && (evenDownloads || !h.downloaded)
		return ""
	})
	return holds
}

// settleOutside goes through the call's commands for what they read from other machines and send to them.
func (a *Analysis) settleOutside() {
	// A pipeline can mix a download with the repository's data, if the call has any in hand.
	mayMix := len(a.effects.Reads) > 0 || slices.Contains(a.effects.Programs, "git")
	for _, c := range a.commands {
		if c.program == "git" {
			a.noteRemotes(c)
		}
		hosts := destinations(c)
		if c.Is("network") {
			a.noteReading(c, hosts)
		}
		if len(hosts) == 0 {
			continue
		}
		data, texts := SendsText, sentArguments(c)
		if attachesHeaders(c) || a.holdsData(strings.Join(texts, "")+c.input+sentInput(c), mayMix) {
			data = SendsFile
		}
		a.noteSend(hosts, data, texts...)
	}
	outside := &a.effects.Outside
	slices.Sort(outside.Sources)
	outside.Sources = slices.Compact(outside.Sources)
	outside.Sends = mergeSends(outside.Sends)
}

func (a *Analysis) noteReading(c *command, hosts []string) {
	switch kinds := programs.Classify("(outside-content)", strings.ReplaceAll(c.Command, " ", ".")); {
	case len(kinds) == 0:
	case kinds[0] == "forge", len(hosts) == 0 && c.input != "": // The addresses are in a file.
		a.noteSources(c.Command)
	default:
		for _, host := range otherMachines(hosts) {
			a.noteSources(strings.Replace(host, anyHost, c.program, 1))
		}
	}
}

// destinations lists the hosts that a command's own words name.
func destinations(c *command) []string {
	hosts := slices.Clone(c.hosts)
	for _, address := range slices.Concat(c.packages, c.All("endpoint"), c.All("registry")) {
		if strings.Contains(address, "://") {
			hosts = append(hosts, hostOf(address))
		}
	}
	if c.Is("network") && programs.Listed("(name-lookup)", c.program) {
		for _, name := range c.Operands() {
			if strings.Contains(name, ".") || !known(name) {
				hosts = append(hosts, hostOf(name))
			}
		}
	}
	return hosts
}

// sentArguments leaves out the arguments that only say where on this machine the answer goes.
func sentArguments(c *command) (texts []string) {
	for _, arg := range c.Args {
		if !slices.Contains([]string{"write", "into", "output", "fill", "dir"}, arg.Role) {
			texts = append(texts, arg.Text)
		}
	}
	return texts
}

// sentInput is a command's standard input, unless the command is one that ignores it, as curl does in a loop.
func sentInput(c *command) string {
	readsIt := func(arg string) bool { return strings.HasSuffix(arg, "@-") || strings.HasSuffix(arg, "/dev/stdin") }
	if c.program == "git" || c.Reader == "http" && !c.Is("items") && !slices.ContainsFunc(c.args, readsIt) {
		return ""
	}
	return c.stdin
}

// attachesHeaders reports whether curl takes a header, a cookie or a part of the query from a file.
func attachesHeaders(c *command) bool {
	return c.Reader == "http" && slices.ContainsFunc(c.Args, func(arg programs.Arg) bool {
		name, _, attaches := strings.Cut(arg.Text, "@")
		fromFile := arg.Flag == "--url-query" || arg.Flag == "--variable"
		return attaches && (arg.Role == "header" && name == "" || fromFile && !strings.Contains(name, "="))
	})
}

// mergeSends leaves one send for each host and kind of data.
func mergeSends(sends []Send) (merged []Send) {
	slices.SortFunc(sends, func(a, b Send) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Data, b.Data)) })
	for _, send := range sends {
		if n := len(merged) - 1; n >= 0 && merged[n].Host == send.Host && merged[n].Data == send.Data {
			merged[n].Longest, merged[n].LongestWord = max(merged[n].Longest, send.Longest), max(merged[n].LongestWord, send.LongestWord)
		} else {
			merged = append(merged, send)
		}
	}
	return merged
}
