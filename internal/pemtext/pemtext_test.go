package pemtext

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"strings"
	"testing"
)

func TestAKeyReadsTheSameHoweverItWasStored(t *testing.T) {
	content := bytes.Repeat([]byte{0xfb, 0xff, 7}, 60)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED SIGSTORE PRIVATE KEY", Bytes: content}))
	forms := []string{
		key,
		`"` + strings.TrimSpace(key) + `"`,
		base64.StdEncoding.EncodeToString([]byte(key)) + "\n",
	}
	for _, lineEnd := range []string{" ", "", "\t", "\r", "\r\n", "\n\n    ", `\n`, `\r\n`} {
		forms = append(forms, strings.ReplaceAll(key, "\n", lineEnd))
	}
	for _, form := range forms {
		block, _ := pem.Decode(Clean([]byte(form)))
		if block == nil || block.Type != "ENCRYPTED SIGSTORE PRIVATE KEY" || !bytes.Equal(block.Bytes, content) {
			t.Errorf("%q reads as %v", form, block)
		}
	}
}

func TestHeadersAndSSHLinesAreKept(t *testing.T) {
	legacy := pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Headers: map[string]string{"Proc-Type": "4,ENCRYPTED"}, Bytes: []byte("key")})
	if block, _ := pem.Decode(Clean(legacy)); block == nil || block.Headers["Proc-Type"] != "4,ENCRYPTED" {
		t.Errorf("got %v", block)
	}
	const line = `ssh-ed25519 AAAA office\nina` + "\n"
	if got := string(Clean([]byte(line))); got != line {
		t.Errorf("got %q", got)
	}
}
