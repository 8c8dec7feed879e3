package own

import "strings"

// These mark, in the journal, the calls that uah makes itself.
const (
	// ProbeSession starts the session id of the calls that "uah doctor" puts to a hook.
	ProbeSession = "uah-doctor-"
	// ViaTools is the via of a tool of uah's MCP server, which is judged as the command that it stands for.
	ViaTools = "uah mcp"
)

// IsProbe reports whether a session id is that of "uah doctor", and so no agent's.
func IsProbe(session string) bool { return strings.HasPrefix(session, ProbeSession) }
