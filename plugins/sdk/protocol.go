// Package sdk is the plugin protocol, and a way to speak it from Go.
//
// A plugin is a WASI preview 1 command. It reads one [Request] as JSON on
// standard input, may open the files that the request lists, and writes one
// [Report] as JSON on standard output. It only measures: Rego gives the verdict.
package sdk

import "encoding/json"

// Version is the protocol version that requests and reports carry.
const Version = 1

// Request is what the host asks of a plugin.
type Request struct {
	Version int `json:"version"`
	// Plugin names the check, for a module that holds several.
	Plugin string `json:"plugin"`
	// Gate is the name that the profile gives to this run of the check.
	Gate string `json:"gate"`
	// Config is the gate's config object from the profile.
	Config json.RawMessage `json:"config,omitempty"`
	// Dir is the gate's folder, relative to the repository's root, or "" for the root.
	Dir string `json:"dir,omitempty"`
	// Root is where the repository is on the host, for reading the absolute paths
	// in a command's output. Only built-in checks are told, and nothing opens there.
	Root string `json:"root,omitempty"`
	// Files lists everything that the plugin can open. Trying anything else ends the run with an error.
	Files []File `json:"files"`
}

// File is one read-only input.
type File struct {
	// Path is the name to use in findings, relative to the repository's root.
	Path string `json:"path"`
	// Role says why the file was given, such as "reports" or "coverage".
	Role string `json:"role"`
	// At is where to open the file when that is not Path, as for a file from an
	// earlier commit or a command's captured output.
	At string `json:"at,omitempty"`
	// Commit is set when the content comes from history, not from the worktree.
	Commit string `json:"commit,omitempty"`
	Size   int64  `json:"size"`
}

// Report is what a plugin measured.
type Report struct {
	Version  int                `json:"version"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Findings []Finding          `json:"findings,omitempty"`
	// Details holds facts that are neither numbers nor findings.
	Details map[string]any `json:"details,omitempty"`
	// Error says why the plugin could not measure. It makes the gate's verdict
	// "error" whatever else the report holds.
	Error string `json:"error,omitempty"`
}

// Finding is one thing that a plugin noticed. The gate's policy decides whether it fails the gate.
type Finding struct {
	Rule    string `json:"rule"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Fingerprint identifies the finding across runs, for baselines and waivers.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Commit is set for a finding in history.
	Commit string `json:"commit,omitempty"`
	// Facts are for the policy, such as a licence's id or a scanner's severity.
	Facts map[string]any `json:"facts,omitempty"`
}
