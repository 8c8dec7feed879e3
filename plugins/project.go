package plugins

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed internal/starter/golang/main.go internal/starter/golang/encoded/encoded.go internal/starter/c/main.c sdk/protocol.go sdk/serve.go sdk/text.go
var starters embed.FS

// Project returns the files, by path, of a small working plugin in "go" or "c",
// with a build.sh that makes NAME.wasm beside the project's folder.
func Project(name, language string) (map[string]string, error) {
	var files map[string]string
	var build string
	read := func(name string) string {
		text, _ := starters.ReadFile(name) // It is embedded above.
		return string(text)
	}
	switch language {
	case "go":
		// With its own copy of the SDK the project needs no download.
		files = map[string]string{
			"go.mod":  "module check\n\ngo 1.24\n",
			"main.go": strings.Replace(read("internal/starter/golang/main.go"), "github.com/universal-agent-harness/uah/plugins/sdk", "check/sdk", 1),
		}
		for _, file := range []string{"sdk/protocol.go", "sdk/serve.go", "sdk/text.go"} {
			files[file] = strings.Replace(read(file), "github.com/universal-agent-harness/uah/internal/encoded", "check/sdk/encoded", 1)
		}
		files["sdk/encoded/encoded.go"] = read("internal/starter/golang/encoded/encoded.go")
		build = "GOWORK=off GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -ldflags=-s -o ../" + name + ".wasm ."
	case "c":
		files = map[string]string{"main.c": read("internal/starter/c/main.c")}
		build = "clang --target=wasm32-wasi -O2 -s -o ../" + name + ".wasm main.c"
	default:
		return nil, fmt.Errorf("there is no starter in %q: use go or c", language)
	}
	files["build.sh"] = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n" + build + "\n"
	return files, nil
}
