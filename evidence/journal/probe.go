package journal

// The marks of shell calls that no shell runs.
const (
	// ProbeSession starts the session id of the calls that "uah doctor" puts to a hook.
	ProbeSession = "uah-doctor-"
	// ViaOwnTools is the [Hook.Via] of a tool of uah's MCP server, which is judged as the command that it stands for.
	ViaOwnTools = "uah mcp"
)
