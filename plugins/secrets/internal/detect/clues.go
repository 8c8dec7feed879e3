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

func (s *scan) followClues() {
	indexOnce.Do(buildIndex)
	text := s.text
	for at := 0; at+3 <= len(text); {
		at = skipClueless(text, at)
		for end := min(at+6, len(text)-2); at < end; at++ {
			w := uint64(text[at]) | uint64(text[at+1])<<8 | uint64(text[at+2])<<16
			for n := index.first[hash(w|foldCase)]; n != 0; n = index.clues[n].next {
				c := &index.clues[n]
				if c.anyCase && hasPrefixFold(text[at:], c.text) || strings.HasPrefix(text[at:], c.text) {
					c.follow(s, c, at)
				}
			}
		}
	}
}

// skipClueless returns the start of the next six places of which one may hold a
// clue. It is the hot loop; each turn of a loop is dear in WASM, hence the stride.
func skipClueless(text string, at int) int {
	first := &index.first
	for ; at+8 <= len(text); at += 6 {
		b := text[at : at+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		w |= foldCase
		if first[hash(w)]|first[hash(w>>8)]|first[hash(w>>16)]|first[hash(w>>24)]|first[hash(w>>32)]|first[hash(w>>40)] != 0 {
			break
		}
	}
	return at
}
