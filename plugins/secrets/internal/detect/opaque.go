package detect

import (
	"encoding/base64"
	"strings"
)

// These are the starts of values that look secret and are made to be shown.
const (
	digestPrefixes    = `sha1- sha256- sha384- sha512- sha1: sha256: sha512: SHA256: md5: h1:`
	publicKeyPrefixes = `ssh- ecdsa- age1 pk_live_ pk_test_ pk.eyJ phc_ pubkey- sb_publishable_
		AAAAB3Nza AAAAC3Nza AAAAE2Vj MIIBIjAN MIGfMA0 MFkwEwYH MCowBQYD`
	resourcePrefixes = `vault: op:// arn: urn:`
	// crypt(3), PHP, Drupal, Django, Werkzeug, PostgreSQL, GRUB, LDAP, Spring and ASP.NET Identity.
	passwordHashPrefixes = `$1$ $5$ $6$ $7$ $y$ $gy$ $sha1$ $P$ $H$ $S$ $A$005$ $pbkdf2 $scrypt pbkdf2 scrypt: scrypt$ sha1$ sha256$ md5$
		SCRAM-SHA- grub.pbkdf2. {SHA {SSHA {MD5} {SMD5} {CRYPT} {crypt} {PBKDF2 {pbkdf2} {scrypt} {sha256} {bcrypt} AQAAAAEAACcQ AQAAAAIAAYag`
	// passwordHashMarks are long enough to be believed after a user's name or a framework's label too.
	passwordHashMarks = `$2a$ $2b$ $2x$ $2y$ $apr1$ $argon2`
	// SOPS, eyaml, Jasypt, Spring, ejson, dotenvx, Ansible, Jenkins, AWS KMS, OpenSSL, age, and Windows' DPAPI.
	ciphertextPrefixes = `ENC[ ENC( {cipher} EJ[1: encrypted: $ANSIBLE_VAULT; {AQAAAB AQICAH AQECAH U2FsdGVkX1 YWdlLWVuY3J5cHRpb24
		01000000d08c9ddf 01000000D08C9DDF AQAAANCMnd8B 76492d1116743f04`
)

// isPublic reports whether a value is a digest, a public key, a resource's name, a password's hash or ciphertext.
func isPublic(text string) bool {
	const prefixes = digestPrefixes + " " + publicKeyPrefixes + " " + resourcePrefixes
	return anyListed(text, prefixes, strings.HasPrefix) || isPasswordHash(text) || isCiphertext(text)
}

func isPasswordHash(text string) bool {
	text = strings.ReplaceAll(text, "$$", "$") // as Compose files and Makefiles write it
	_, afterUser, _ := strings.Cut(text, ":")
	switch {
	case anyListed(text, passwordHashPrefixes, strings.HasPrefix), anyListed(afterUser, passwordHashPrefixes, strings.HasPrefix):
		return true
	case len(text) == 41 && text[0] == '*': // MySQL
		return all(text[1:], isHex)
	case len(text) == 35 && strings.HasPrefix(text, "md5"): // PostgreSQL
		return all(text[3:], isHex)
	}
	return anyListed(text, passwordHashMarks, strings.Contains)
}

func isCiphertext(text string) bool {
	if anyListed(text, ciphertextPrefixes, strings.HasPrefix) {
		return true
	}
	inner, braced := strings.CutPrefix(strings.TrimSuffix(text, "}"), "{")
	if len(inner) < 44 {
		return false
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(inner, "="))
	if err != nil || len(data) < 32 {
		return false
	}
	if braced {
		// Maven writes 8 bytes of salt and the length of its padding, which is always 7, before the blocks.
		return len(data)%16 == 0 && data[8] == 7
	}
	// A SealedSecret starts with the length of the RSA block that follows.
	block := int(data[0])<<8 | int(data[1])
	sealed := (block == 256 || block == 384 || block == 512) && len(data) >= 2+block
	return sealed || strings.HasPrefix(text, "CiQA") && len(data) >= 64 // Google's KMS
}
