package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const filesystemVersion = "2026.8.31"

// FilesystemServer installs MCP's reference filesystem server in .tools, unless it is there, and returns its program.
func FilesystemServer() (string, error) {
	dir := filepath.Join(Root(), ".tools", "filesystem-"+filesystemVersion)
	program := filepath.Join(dir, "node_modules", ".bin", "mcp-server-filesystem")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	install := exec.Command("npm", "install", "--prefix", dir, "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts",
		"@modelcontextprotocol/server-filesystem@"+filesystemVersion)
	if out, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("install the filesystem server: %w\n%s", err, out)
	}
	return program, nil
}
