package own

// These mark, in the journal, the calls that uah makes itself.
const (
	// ProbeSession starts the session id of the calls that "uah doctor" puts to a hook.
	ProbeSession = "uah-doctor-"
	// ViaTools is the via of a tool of uah's MCP server, which is judged as the command that it stands for.
	ViaTools = "uah mcp"
)
