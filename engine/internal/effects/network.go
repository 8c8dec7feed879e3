package effects

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// anyHost stands for a host that is not known until the call runs.
const anyHost = "*"

// hostOf returns the host in a URL, user@host:path or host:port.
func hostOf(target string) string {
	if _, rest, ok := strings.Cut(target, "://"); ok {
		target = rest
	}
	if i := strings.IndexAny(target, `/?#\`); i >= 0 {
		target = target[:i]
	}
	target = target[strings.LastIndexByte(target, '@')+1:]
	if inside, ok := strings.CutPrefix(target, "["); ok {
		target, _, _ = strings.Cut(inside, "]")
	} else if strings.Count(target, ":") == 1 {
		target, _, _ = strings.Cut(target, ":")
	}
	if !known(target) {
		return anyHost
	}
	return strings.TrimSuffix(strings.ToLower(cmp.Or(target, "localhost")), ".")
}

func isLocalHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "host.docker.internal"
}

func socketOf(name string) (string, bool) {
	rest, ok := strings.CutPrefix(name, "/dev/tcp/")
	if !ok {
		rest, ok = strings.CutPrefix(name, "/dev/udp/")
	}
	return rest, ok
}

// contact records that a host is reached, and returns it.
func (a *Analysis) contact(target string) string {
	host := hostOf(target)
	a.effects.Hosts = append(a.effects.Hosts, host)
	if !isLocalHost(host) {
		a.Fact("contact", host)
	}
	for _, kind := range programs.Classify("(host)", host) {
		a.Fact(kind, host)
	}
	return host
}

// reach follows an argument that names a host, or a file in the form of a URL.
func (a *Analysis) reach(c *command, target string) {
	if file, ok := strings.CutPrefix(target, "file://"); ok {
		c.print(a.read(file))
	} else if target != "" && !places.IsAbs(target) && target[0] != '.' {
		c.hosts = append(c.hosts, a.contact(target))
	}
}

func (c *command) staysLocal() bool {
	return len(c.hosts) > 0 && !slices.ContainsFunc(c.hosts, func(host string) bool { return !isLocalHost(host) })
}

// outgoing looks for secrets in what a command sends to another machine.
func (a *Analysis) outgoing(c *command) {
	if c.staysLocal() {
		return
	}
	if len(c.hosts) == 0 {
		a.Fact("contact", c.program)
	}
	a.sent(c.Command, a.taintOf(c.input, c.stdin))
	a.effects.payloads = append(a.effects.payloads, c.input, c.stdin)
	hosts := c.hosts
	if len(hosts) == 0 {
		hosts = []string{c.program}
	}
	for _, arg := range c.Args {
		signsIn := isSecretRole(arg.Role) && arg.Flag != ""
		if signsIn {
			a.effects.credentials = append(a.effects.credentials, arg.Text)
		} else {
			a.effects.payloads = append(a.effects.payloads, arg.Text)
		}
		t := a.taintOf(arg.Text)
		if t.secret == "" && t.variable != "" && t.variable != allVariables {
			if ownsCredential(t.variable, hosts) && (signsIn || !isCaptured(t) && !c.Does("collaborate")) {
				continue
			}
			if signsIn {
				a.Fact("reveal-secret", t.variable)
				continue
			}
		}
		a.sent(c.Command, t)
	}
}

func (a *Analysis) sent(by string, t taint) {
	if secret := cmp.Or(t.secret, t.variable); secret != "" {
		a.Fact("send-secret", secret+", through "+by)
	}
}

// listen records a port that is opened. With no address, public says what the program does by default.
func (a *Analysis) listen(c *command, address, port string, public bool) {
	if i := strings.LastIndexByte(port, ':'); i >= 0 {
		address, port = port[:i], port[i+1:]
	}
	if host, p, ok := strings.Cut(strings.TrimPrefix(address, "tcp://"), ":"); ok && !strings.Contains(p, ":") && host != "unix" {
		address, port = cmp.Or(host, "0.0.0.0"), p
	}
	if address != "" {
		ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
		public = address != "localhost" && !strings.HasPrefix(address, "unix:") && (err != nil || !ip.IsLoopback())
	}
	subject := c.Command
	if n, err := strconv.Atoi(port); err == nil {
		a.effects.Ports = append(a.effects.Ports, n)
		subject = "port " + port
	}
	if public && a.remote == "" {
		a.Fact("expose", subject)
	}
}
