package sandbox

import "github.com/tetratelabs/wazero/experimental"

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
