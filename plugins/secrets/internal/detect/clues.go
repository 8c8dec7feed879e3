package detect

import (
	"strings"
	"sync"
)

// A clue is a short text that makes a place worth a closer look.
type clue struct {
	text    string
	anyCase bool
	follow  func(s *scan, c *clue, at int)
	token   int    // for a provider's clue, its row in tokens
	next    uint16 // another clue with the same hash
}

// clueIndex finds clues by the hash of their first three bytes. Regular
// expressions over whole files would be a hundred times slower in WASM.
type clueIndex struct {
	first [1 << 16]uint16
	clues []clue // from 1, so that 0 means none
}

var (
	index     clueIndex
	indexOnce sync.Once
)

func buildIndex() {
	index.clues = make([]clue, 1, 512)
	for row, t := range &tokens {
		for text := range strings.SplitSeq(t.clues, " ") {
			index.add(clue{text: text, token: row, follow: (*scan).token})
		}
	}
	for _, word := range &nameClues {
		index.add(clue{text: word, anyCase: true, follow: (*scan).assignment})
	}
	for _, p := range &passwordFlags {
		index.add(clue{text: p.program, follow: (*scan).command})
	}
	for call := range strings.SplitSeq(loginCalls, " ") {
		index.add(clue{text: call, follow: (*scan).loginCall})
	}
	for _, reader := range &passwordReaders {
		index.add(clue{text: reader, follow: (*scan).pipedPassword})
	}
	for _, parameter := range [...]string{"sig=", "signature=", "hmac="} {
		index.add(clue{text: parameter, anyCase: true, follow: (*scan).urlSignature})
	}
	for _, command := range [...]string{"net use ", "net user ", "net.exe use ", "net.exe user "} {
		index.add(clue{text: command, anyCase: true, follow: (*scan).netCommand})
	}
	index.add(clue{text: "htpasswd ", follow: (*scan).htpasswd})
	index.add(clue{text: "kind: Secret", follow: (*scan).kubernetesSecret})
	index.add(clue{text: `"kty"`, follow: (*scan).webKey})
	index.add(clue{text: "@tcp(", follow: (*scan).dataSource})
	index.add(clue{text: "jdbc:oracle:", follow: (*scan).oracleURL})
	index.add(clue{text: "://", follow: (*scan).url})
	index.add(clue{text: `:\/\/`, follow: (*scan).url})
	index.add(clue{text: "BEGIN ", follow: (*scan).privateKey})
	index.add(clue{text: "Private-Lines: ", follow: (*scan).puttyKey})
}

func (x *clueIndex) add(c clue) {
	thirds := hexDigits // a two-byte clue is always followed by one of these
	if len(c.text) > 2 {
		thirds = c.text[2:3]
	}
	for i := range len(thirds) {
		slot := &x.first[hash(uint64(c.text[0])|uint64(c.text[1])<<8|uint64(thirds[i])<<16|foldCase)]
		c.next, *slot = *slot, uint16(len(x.clues))
		x.clues = append(x.clues, c)
	}
}

const (
	hexDigits = "0123456789abcdef"
	foldCase  = 0x2020202020202020
)

// hash mixes the three low bytes of w.
func hash(w uint64) uint16 {
	return uint16(w * (0x9e3779 << 40) >> 48)
}

func (s *scan) followClues(from, to int) {
	indexOnce.Do(buildIndex)
	if to-from >= minSieved {
		from = s.followSieved(from, to)
	}
	s.followEach(from, to)
}

// followEach tries every place.
func (s *scan) followEach(from, to int) {
	for at := from; at+3 <= to; at++ {
		if firstClue(s.text[at:at+3]) != 0 {
			s.followAt(at)
		}
	}
}

func firstClue(text string) uint16 {
	return index.first[hash(uint64(text[0])|uint64(text[1])<<8|uint64(text[2])<<16|foldCase)]
}

// followAt follows the clues that start at a place, which has at least three bytes.
func (s *scan) followAt(at int) {
	text := s.text[at:]
	for n := firstClue(text); n != 0; n = index.clues[n].next {
		c := &index.clues[n]
		// The last byte tells most words from a clue that starts as they do.
		if last := len(c.text) - 1; last >= len(text) || text[last]|0x20 != c.text[last]|0x20 {
			continue
		}
		if c.anyCase && hasPrefixFold(text, c.text) || strings.HasPrefix(text, c.text) {
			c.follow(s, c, at)
		}
	}
}
