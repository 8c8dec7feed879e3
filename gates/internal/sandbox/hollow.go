package sandbox

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Even when wazero has a module's native code, it validates every function again, which takes
// a quarter of a usual check's time. So the native code is filed under a hollow copy of the module,
// and the copy is what later runs load. The module itself was validated when it was compiled.

// hollow returns a valid module with each function's body replaced by a trap.
func hollow(wasm []byte) []byte {
	const (
		headerSize  = 8
		codeSection = 10
		trap        = "\x03\x00\x00\x0b" // its size, no locals, unreachable, end
	)
	for at := headerSize; at < len(wasm); {
		size, width := binary.Uvarint(wasm[at+1:])
		next := at + 1 + width + int(size)
		if wasm[at] == codeSection {
			count, _ := binary.Uvarint(wasm[at+1+width:])
			code := append(binary.AppendUvarint(nil, count), slices.Repeat([]byte(trap), int(count))...)
			return slices.Concat(wasm[:at+1], binary.AppendUvarint(nil, uint64(len(code))), code, wasm[next:])
		}
		at = next
	}
	return wasm
}

// nativeFiles lists what wazero keeps in dir.
func nativeFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*/*") // the pattern is well formed
	return names
}

// fileUnderHollow moves the native code of wasm, which is in dir, to where wazero looks for that of its hollow copy.
func fileUnderHollow(wasm []byte, dir string) error {
	native := nativeFiles(dir)
	if _, err := compile(hollow(wasm), dir); err != nil {
		return err
	}
	added := slices.DeleteFunc(nativeFiles(dir), func(name string) bool { return slices.Contains(native, name) })
	if len(native) != 1 || len(added) != 1 {
		return errors.New("wazero did not keep one file for each module")
	}
	return os.Rename(filepath.Join(dir, native[0]), filepath.Join(dir, added[0]))
}

// loadHollow fails if wazero had to compile the copy, as it does for another processor or after an upgrade.
func loadHollow(wasm []byte, dir string) (compiled, bool) {
	native := nativeFiles(dir)
	c, err := compile(hollow(wasm), dir)
	return c, err == nil && len(native) == 1 && slices.Equal(native, nativeFiles(dir))
}
