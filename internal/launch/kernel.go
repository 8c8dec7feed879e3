package launch

import (
	"slices"
	"strconv"

	"github.com/universal-agent-harness/uah/internal/confine"
)

// ForKernel returns the plan as the launcher takes it.
func (p *Plan) ForKernel() confine.Plan {
	plan := confine.Plan{
		Write: p.Write, Make: p.Make, ReadOnly: slices.Concat(p.ReadOnly, p.Absent), Empty: p.Empty,
		Hide: p.Hide, Read: p.Read, Sockets: p.Sockets,
	}
	switch p.Network {
	case Open:
		plan.Network = confine.OpenNetwork
	case Proxied:
		// The rules on hosts never object to this machine.
		plan.Network, plan.Loopback = confine.Proxied, true
	}
	return plan
}

// ProxyVariables points a command's programs at the proxy on a loopback port.
func ProxyVariables(port int) []string {
	const local = "localhost,127.0.0.1,::1"
	url := "http://127.0.0.1:" + strconv.Itoa(port)
	variables := []string{"NO_PROXY=" + local, "no_proxy=" + local, "NODE_USE_ENV_PROXY=1"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy", "npm_config_proxy", "npm_config_https_proxy"} {
		variables = append(variables, name+"="+url)
	}
	return variables
}

// DenialsOf lists what the launcher saw a command be refused.
func DenialsOf(result confine.Result) []Denial {
	var denied []Denial
	for _, d := range result.Denials {
		denied = append(denied, Denial{Access: string(d.Kind), Target: d.Target})
	}
	for _, move := range result.Moved {
		denied = append(denied, Denial{Access: "create", Target: move.From, MovedTo: move.To})
	}
	return denied
}
