package journal

// KindTool is a [Tool]. Its key stands for the server and the tool's name.
const KindTool = "tool"

// Tool is how an MCP server described one of its tools. It is recorded only when that is news.
type Tool struct {
	Stamp
	// Name is "SERVER/TOOL".
	Name string `json:"name"`
	// Digest is the SHA-256 of the whole definition, and Definition shows it with secrets redacted.
	Digest     string `json:"digest"`
	Definition string `json:"definition"`
	// Held marks a definition that differs from the pinned one. Any other is pinned from here on.
	Held bool `json:"held,omitempty"`
	// Approval is the request under which a changed definition was pinned.
	Approval string `json:"approval,omitempty"`
}
