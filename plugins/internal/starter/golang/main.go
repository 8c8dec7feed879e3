// This plugin finds the marks that an unfinished merge leaves in a file.
// Replace check with your own measurement.
package main

import (
	"bytes"
	"io/fs"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func main() { sdk.Main(check) }

// check returns an error only when it cannot measure. What it finds goes in the report.
func check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	config := struct {
		Mark string `json:"mark"`
	}{Mark: "<<<<<<< "}
	if err := request.Configure(&config); err != nil {
		return sdk.Report{}, err
	}
	report := sdk.Report{Metrics: map[string]float64{"files": float64(len(request.Files))}}
	for _, file := range request.Files {
		text, err := file.ReadText(files)
		if err != nil {
			return sdk.Report{}, err
		}
		number := 0
		for line := range bytes.Lines(text) {
			if number++; bytes.HasPrefix(line, []byte(config.Mark)) {
				report.Findings = append(report.Findings, sdk.Finding{
					Rule: "merge-conflict", Path: file.Path, Line: number, Message: "this conflict has not been resolved",
				})
			}
		}
	}
	return report, nil
}
