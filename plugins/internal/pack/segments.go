package main

import (
	"encoding/binary"
	"errors"
	"slices"
)

const (
	headerSize  = 8
	dataSection = 11
	i32Const    = 0x41
	end         = 0x0b
)

var errLayout = errors.New("the linker's module is not laid out as expected")

// joinSegments gives a module one data segment. The linker writes some 50,000 to leave
// out runs of zeros, and wazero then spends 10 ms on them each time it starts an instance.
func joinSegments(module []byte) ([]byte, error) {
	for at := headerSize; at < len(module); {
		size, width := binary.Uvarint(module[at+1:])
		next := at + 1 + width + int(size)
		if width <= 0 || next > len(module) {
			break
		}
		if module[at] != dataSection {
			at = next
			continue
		}
		memory, err := initialMemory(module[at+1+width : next])
		if err != nil {
			return nil, err
		}
		section := slices.Concat(binary.AppendUvarint([]byte{1, 0, i32Const, 0, end}, uint64(len(memory))), memory)
		return slices.Concat(module[:at+1], binary.AppendUvarint(nil, uint64(len(section))), section, module[next:]), nil
	}
	return nil, errLayout
}

// initialMemory lays a data section's segments out from address 0.
func initialMemory(section []byte) (memory []byte, err error) {
	number := func() int {
		value, width := binary.Uvarint(section)
		section = section[max(width, 0):]
		return int(value)
	}
	for range number() {
		// An address is signed, but reads the same as an unsigned number while it is positive.
		kind, opcode, address, last, size := number(), number(), number(), number(), number()
		if kind != 0 || opcode != i32Const || last != end || size > len(section) {
			return nil, errLayout
		}
		memory = append(memory, make([]byte, max(0, address+size-len(memory)))...)
		section = section[copy(memory[address:], section[:size]):]
	}
	return memory, nil
}
