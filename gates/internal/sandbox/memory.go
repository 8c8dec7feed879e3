package sandbox

import (
	"fmt"
	"os"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero/experimental"
)

// onHeap is how much linear memory could not be reserved, and has been taken from the heap instead.
var onHeap atomic.Uint64

// watchHeap ends the child if modules make the host hold too much for them.
// Their tables and open files are outside linear memory, and wazero does not bound them.
func watchHeap() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		// Growing a slice leaves several times its size for the collector.
		if metrics.Read(heap); heap[0].Value.Uint64() > MaxMemory+4*onHeap.Load() {
			fmt.Fprintf(os.Stderr, "ran out of memory (the limit is %s)", size(MaxMemory))
			os.Exit(1)
		}
	}
}

// memory is a module's linear memory. Reserving all of it at once means that
// growing copies nothing, and only the pages in use are resident.
type memory struct {
	reserved []byte
	release  func()
	size     uint64
}

func (m *memory) Allocate(_, limit uint64) experimental.LinearMemory {
	m.reserved, m.release = reserve(int(limit))
	return m
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		onHeap.Add(size - uint64(len(m.reserved)))
		m.reserved = append(m.reserved, make([]byte, size-uint64(len(m.reserved)))...)
	}
	m.size = size
	return m.reserved[:size:size]
}

func (m *memory) Free() {
	if m.release != nil {
		m.release()
	}
	m.reserved, m.release = nil, nil
}
