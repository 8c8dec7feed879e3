package sdk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Check measures the request's files, which it opens from files with [File.Open]
// or [File.ReadText]. An error means "could not measure", never "found a problem".
type Check func(request Request, files fs.FS) (Report, error)

// Main runs check as a plugin. Call it from the main function of a program
// built with GOOS=wasip1 GOARCH=wasm.
func Main(check Check) {
	report, err := answer(os.Stdin, os.DirFS("/"), check)
	if err != nil {
		report = Report{Error: err.Error()}
	}
	report.Version = Version
	if err := json.NewEncoder(os.Stdout).Encode(report); err != nil {
		fmt.Fprintln(os.Stderr, "write the report:", err)
		os.Exit(1)
	}
}

func answer(stdin io.Reader, files fs.FS, check Check) (Report, error) {
	var request Request
	if err := json.NewDecoder(stdin).Decode(&request); err != nil {
		return Report{}, fmt.Errorf("read the request: %w", err)
	}
	if request.Version != Version {
		return Report{}, fmt.Errorf("the request has protocol version %d, and this plugin knows version %d", request.Version, Version)
	}
	return check(request, files)
}

// Configure decodes the gate's config into v. With no config, v keeps its values.
func (r Request) Configure(v any) error {
	if len(bytes.TrimSpace(r.Config)) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Config, v); err != nil {
		return fmt.Errorf("read the config of gate %s: %w", r.Gate, err)
	}
	return nil
}

// Role returns the files that were given for one reason, in the request's order.
func (r Request) Role(role string) []File {
	var files []File
	for _, f := range r.Files {
		if f.Role == role {
			files = append(files, f)
		}
	}
	return files
}
