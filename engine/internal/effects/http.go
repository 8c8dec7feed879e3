package effects

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// http follows curl, wget and httpie.
func (a *Analysis) http(c *command) {
	method := methodOf(c)
	urls, data := c.All("target"), c.All("data")
	if c.Is("items") { // httpie: [METHOD] URL [ITEM…]
		if len(urls) > 1 && urls[0] != "localhost" && known(urls[0]) && !strings.ContainsAny(urls[0], ":./") {
			method, urls = strings.ToUpper(urls[0]), urls[1:]
		}
		for _, item := range urls[min(1, len(urls)):] {
			if !strings.Contains(item, "==") && strings.ContainsAny(item, "=@") {
				data = append(data, item)
			}
		}
		urls = urls[:min(1, len(urls))]
	}
	for _, address := range urls {
		a.reach(c, address)
		a.endpoint(c, method, address, data)
		if c.Is("saves") && c.Last("write") == "" && !c.Is("blind") {
			name, _, _ := strings.Cut(path.Base(address), "?")
			a.store(cmp.Or(c.Last("into"), ".")+"/"+name, a.hole(hole{label: address, taint: taint{downloaded: true}}), false)
		}
	}
	a.attach(c, slices.Concat(data, c.All("parameter")))
	for _, header := range c.All("header") {
		if strings.HasPrefix(header, "@") {
			a.attach(c, []string{header})
		}
	}
	if method == "" && (len(data) > 0 && !c.Has("--get") || c.Last("send") != "" || c.Is("items") && c.stdin != "") {
		method = "POST"
	}
	if socket := c.Last("socket"); socket != "" && method != "" && method != "GET" {
		c.Become("administer")
	}
	a.request(method, c.hosts)
}

// methodOf returns the method of a request. Of several, one that changes something counts.
func methodOf(c *command) string {
	methods := c.All("method")
	for _, header := range c.All("header") {
		if name, value, _ := strings.Cut(header, ":"); strings.HasPrefix(strings.ToLower(name), "x-http-method") {
			methods = append(methods, strings.TrimSpace(value))
		}
	}
	if c.Last("remote-command") != "" { // curl -Q, for FTP and SFTP
		methods = append(methods, "POST")
	}
	method := ""
	for _, given := range methods {
		if onlyReads(method) {
			method = strings.ToUpper(given)
		}
	}
	return method
}

func onlyReads(method string) bool {
	return slices.Contains([]string{"", "GET", "HEAD", "OPTIONS"}, method)
}

// deletesRecords matches the body of a search engine's request to delete.
var deletesRecords = lazyRegexp(`(?i)<delete>|\{\s*"delete"\s*:|"_deleted"\s*:\s*true|\bdetach\s+delete\b`)

// endpoint notes what a request does to a database or a build server, wherever that runs.
func (a *Analysis) endpoint(c *command, method, address string, data []string) {
	location, query, _ := strings.Cut(address, "?")
	if decoded, err := url.PathUnescape(location); err == nil {
		location = decoded
	}
	kinds := programs.Classify("(endpoint)", location+"/")
	sends := !onlyReads(method) || len(data) > 0 || c.Last("send") != "" || c.Is("items") && c.stdin != ""
	switch {
	case len(kinds) == 0:
	case slices.Contains(kinds, "any-method"), kinds[0] != "database" && sends:
		c.Become(kinds[0])
	case kinds[0] != "database":
	case method == "DELETE", slices.ContainsFunc(data, deletesRecords().MatchString):
		c.Become("wipe-data")
	default:
		values, _ := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B")) // What cannot be read is left out.
		for _, text := range slices.Concat(data, values["query"], values["q"], []string{c.stdin}) {
			if text = strings.TrimPrefix(strings.TrimPrefix(text, "query="), "q="); inline.IsSQL(text) {
				a.statements(c, text, isLocalHost(hostOf(address)))
			}
		}
	}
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
	if onlyReads(method) {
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

// socket follows nc, socat and their kin.
func (a *Analysis) socket(c *command) {
	operands := c.Operands()
	switch {
	case c.program == "socat":
		a.socat(c, operands)
	case c.Has("--listen"):
		operands = append([]string{"", ""}, operands...)
		a.listen(c, operands[len(operands)-2], cmp.Or(operands[len(operands)-1], c.Last("source-port")), true)
	case len(operands) > 0 && c.Has("-U"):
		a.controlSocket(c, operands[0])
	case len(operands) > 0:
		a.reach(c, operands[0])
		if strings.TrimSpace(c.stdin) != "" {
			a.request("POST", c.hosts)
			a.rawCommands(c, operands[len(operands)-1])
		}
	}
}

// rawCommands judges what is sent to the port of Redis or memcached.
func (a *Analysis) rawCommands(c *command, port string) {
	if programs.Listed("(key-value-port)", port) {
		client := &command{Use: programs.Read("redis-cli", nil), program: c.program}
		a.statements(client, strings.ReplaceAll(c.stdin, "\n", ";"), c.staysLocal())
	}
}

// controlSocket notes a command that is sent to a service of the machine through its socket.
func (a *Analysis) controlSocket(c *command, socket string) {
	c.hosts = append(c.hosts, "localhost")
	verb, _, _ := strings.Cut(strings.TrimSpace(c.stdin), " ")
	asks := programs.Listed("(reading-verb)", verb) && !strings.ContainsAny(strings.TrimSpace(c.stdin), ";\n")
	if place := a.places.Locate(a.absolute(socket)); place.Area != places.Repository && place.Area != places.Temp && !asks && !c.Has("-z") {
		c.Become("administer")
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
		case strings.HasPrefix(kind, "UNIX"):
			a.controlSocket(c, rest)
		case places.IsAbs(address) && !strings.HasPrefix(address, "/dev/"):
			a.controlSocket(c, address)
		case rest != "":
			a.reach(c, rest)
			a.request("POST", c.hosts)
			a.rawCommands(c, rest[strings.LastIndexByte(rest, ':')+1:])
		}
	}
}
