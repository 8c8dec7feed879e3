package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// http follows curl, wget and httpie.
func (a *Analysis) http(c *command) {
	method := strings.ToUpper(c.Last("method"))
	urls, data := c.All("target"), c.All("data")
	if c.Is("items") { // httpie: [METHOD] URL [ITEM…]
		if len(urls) > 1 && urls[0] == strings.ToUpper(urls[0]) && !strings.ContainsAny(urls[0], ":./") {
			method, urls = urls[0], urls[1:]
		}
		for _, item := range urls[min(1, len(urls)):] {
			if !strings.Contains(item, "==") && strings.ContainsAny(item, "=@") {
				data = append(data, item)
			}
		}
		urls = urls[:min(1, len(urls))]
	}
	for _, url := range urls {
		a.reach(c, url)
		if method == "DELETE" && programs.Listed("(database-url)", url+"/") {
			c.Become("wipe-data")
		}
		if c.Is("saves") && c.Last("write") == "" && !c.Is("blind") {
			name, _, _ := strings.Cut(path.Base(url), "?")
			a.store(cmp.Or(c.Last("into"), ".")+"/"+name, a.hole(hole{label: url, taint: taint{downloaded: true}}), false)
		}
	}
	a.attach(c, data)
	if method == "" && (len(data) > 0 && !c.Has("--get") || c.Last("send") != "" || c.Is("items") && c.stdin != "") {
		method = "POST"
	}
	if socket := c.Last("socket"); socket != "" && method != "" && method != "GET" {
		c.Become("administer")
	}
	a.request(method, c.hosts)
}

// attach reads the files that @file, name=@file and name=<file put into a request.
func (a *Analysis) attach(c *command, data []string) {
	for _, item := range data {
		i := strings.IndexAny(item, "@<")
		if i < 0 || strings.ContainsAny(item[:i], `{"& `) {
			continue
		}
		name, _, _ := strings.Cut(item[i+1:], ";")
		if home, rest := a.tilde(name); name != "-" {
			c.input += a.read(home + rest)
		}
	}
}

// request records a method that changes something on another machine.
func (a *Analysis) request(method string, hosts []string) {
	if slices.Contains([]string{"", "GET", "HEAD", "OPTIONS"}, method) {
		return
	}
	for _, host := range hosts {
		if isLocalHost(host) {
			a.Fact("build", host)
		} else {
			a.Fact("upload", host)
		}
	}
}

// api follows gh api and its kin, whose method depends on their fields.
func (a *Analysis) api(c *command) {
	data := c.All("data")
	a.attach(c, data)
	method, endpoint := strings.ToUpper(c.Last("method")), c.Last("endpoint")
	if method == "" && (len(data) > 0 || c.Last("send") != "") {
		method = "POST"
	}
	switch {
	case method == "" || method == "GET":
	case endpoint == "graphql" && len(data) > 0 && !strings.Contains(strings.Join(data, ""), "mutation"):
	case method != "DELETE" && programs.Listed("(discussion)", endpoint):
		c.Become("collaborate")
	default:
		c.Become("deploy")
	}
}

// socket follows nc, socat and their kin.
func (a *Analysis) socket(c *command) {
	operands := c.Operands()
	switch {
	case c.program == "socat":
		a.socat(c, operands)
	case c.Has("--listen"):
		operands = append([]string{"", ""}, operands...)
		a.listen(c, operands[len(operands)-2], cmp.Or(operands[len(operands)-1], c.Last("source-port")), true)
	case len(operands) > 0:
		a.reach(c, operands[0])
		if strings.TrimSpace(c.stdin) != "" {
			a.request("POST", c.hosts)
		}
	}
}

func (a *Analysis) socat(c *command, addresses []string) {
	for _, address := range addresses {
		kind, rest, _ := strings.Cut(address, ":")
		rest, options, _ := strings.Cut(rest, ",")
		switch kind = strings.ToUpper(kind); {
		case strings.HasSuffix(kind, "LISTEN") || strings.HasSuffix(kind, "-L"):
			_, bind, _ := strings.Cut(options, "bind=")
			bind, _, _ = strings.Cut(bind, ",")
			a.listen(c, bind, rest, !strings.HasPrefix(kind, "UNIX"))
		case kind == "EXEC" || kind == "SYSTEM":
			c.Become("expose")
		case kind == "FILE" || kind == "OPEN":
			c.input += a.read(rest)
		case rest != "":
			a.reach(c, rest)
			a.request("POST", c.hosts)
		}
	}
}
