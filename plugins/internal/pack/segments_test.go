package main

import (
	"bytes"
	"slices"
	"testing"
)

func TestSegmentsAreJoinedAtTheirAddresses(t *testing.T) {
	before, after := []byte("\x00asm\x01\x00\x00\x00\x05\x03\x01\x00\x01"), []byte("\x00\x02\x01n")
	data := []byte{dataSection, 14, 2, 0, i32Const, 1, end, 2, 'a', 'b', 0, i32Const, 5, end, 1, 'c'}
	want := []byte{dataSection, 12, 1, 0, i32Const, 0, end, 6, 0, 'a', 'b', 0, 0, 'c'}
	got, err := joinSegments(slices.Concat(before, data, after))
	if err != nil || !bytes.Equal(got, slices.Concat(before, want, after)) {
		t.Errorf("got %q, %v", got, err)
	}
	data[3] = 1 // a passive segment, which has no address
	if _, err := joinSegments(slices.Concat(before, data)); err == nil {
		t.Error("a passive segment was joined")
	}
}
