package policies

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/universal-agent-harness/uah/internal/own"
)

//go:embed packs
var packFiles embed.FS

// Pack returns one of the ready sets of rules that a profile can switch on. It is a layer like a team's own.
func Pack(name string, _ own.Key) (Layer, error) {
	dir := "packs/" + name
	if info, err := fs.Stat(packFiles, dir); err != nil || !info.IsDir() {
		return Layer{}, fmt.Errorf("there is no pack called %q", name)
	}
	layer, err := ReadLayer("pack "+name, packFiles, dir)
	layer.Dir = "policies/" + dir
	return layer, err
}
