package detect

import (
	"slices"
	"strings"
)

// nameClues begin every word that makes a name worth reading.
// A clue has at least three bytes, so "pw" comes with what may follow it.
var nameClues = [...]string{
	"pass", "pwd", "secret", "token", "key", "auth", "cred", "bearer", "cookie", "identified", "psk", "_pat",
	"pw=", "pw:", "pw ", "pw_", `pw"`, "pw'", "pw>", "pw<",
}

// A role is what a name says about its value.
type role int

const (
	noRole role = iota
	// anyKey is a key of some sort, most often of a map or a cache.
	anyKey
	// keyMaterial is secret, but is also how test vectors are labelled.
	keyMaterial
	// credential gives access to a service.
	credential
	password
	// header carries a scheme, such as "Bearer", before its credential.
	header
	cookie
)

const (
	// Words after which a name no longer means the secret itself: TOKEN_URL, keyID.
	describing = `id ids name names url uri endpoint path file filename dir type kind format hash hashed digest sha md fingerprint
		checksum length len size count version ref arn alias prefix suffix header field label pattern regex regexp chars charset
		alphabet address addr policy algorithm alg method mode expiry expires ttl timeout env var stdin salt encrypted
		signature hint identifier index idx code pub public usage error message text template server host user username`
	// Words that leave its meaning alone: API_KEY_PROD, secretValue.
	qualifying = `value val string str data base b hex raw plain prod production live dev staging stage test old new v`
	// Words before which it is no secret: publicKey, nextPageToken.
	harmless = `public pub publishable site anon page next continuation pagination sync cursor csrf xsrf idempotency
		client_request cancel cancellation hashed encrypted sealed cache example sample fake dummy mock
		gpg pgp host foreign primary partition sort row websocket recaptcha integrity`
	serviceWords  = `api access app application auth client consumer account subscription service admin license licence deploy write webhook`
	materialWords = `secret private priv master signing sign encryption decryption validation encrypt crypt session shared preshared hmac aes jwt`
)

// roleOf reads a name such as "db.password", "X-Api-Key" or "clientSecret". It
// also returns the provider that the name mentions, if any.
func roleOf(name string) (r role, provider string) {
	var buffer [16]string
	words := splitWords(name, buffer[:0])
	at := len(words) - 1
	if strings.HasSuffix(name, "_PAT") { // a personal access token; in lower case it is more often a pattern
		words[at] = "token"
	}
	for ; at >= 0; at-- {
		if r = wordRole(words[at]); r != noRole || listed(words[at], describing) {
			break
		}
	}
	if r == noRole {
		return noRole, ""
	}
	if at > 0 && listed(words[at-1], harmless) || slices.Contains(words, "public") && (r == anyKey || slices.Contains(words, "key") && words[at] == "token") {
		return noRole, ""
	}
	if r >= credential || strings.Count(name, ".") < 3 { // not a qualified type's name
		provider = providerOf(words)
	}
	if at > 0 && (r == anyKey || r == keyMaterial) {
		r = refine(r, words[at-1], name)
	}
	if provider != "" {
		return max(r, credential), provider
	}
	for _, word := range words[at+1:] {
		if !listed(word, qualifying) {
			return min(r-1, anyKey), ""
		}
	}
	return r, ""
}

// refine tells an API key or a client secret from other keys and secrets.
func refine(r role, before, name string) role {
	variable := name == strings.ToUpper(name)
	switch {
	case listed(before, serviceWords), variable && (r == keyMaterial || listed(before, materialWords)):
		return credential
	case listed(before, materialWords):
		return keyMaterial
	}
	return r
}

func wordRole(word string) role {
	switch word {
	case "authorization", "authorisation", "bearer":
		return header
	case "cookie":
		return cookie
	case "pass", "dbpass", "storepass", "keypass", "requirepass", "passin", "passout", "identified", "passcode", "psk", "masterauth",
		"pw", "dbpw", "rootpw", "bindpw", "adminpw", "userpw":
		return password
	case "auth", "credential", "credentials", "creds", "apikey", "accesskey", "appkey", "authkey", "clientsecret", "appsecret", "apisecret":
		return credential
	case "secretkey", "privatekey", "privkey", "masterkey":
		return keyMaterial
	case "key":
		return anyKey
	}
	switch {
	case anyListed(word, "password passwd passphrase pwd sshpass", strings.HasSuffix):
		return password
	case strings.HasSuffix(word, "token"), strings.HasSuffix(word, "apikey"):
		return credential
	case strings.HasSuffix(word, "secret"):
		return keyMaterial
	}
	return noRole
}

// describes reports whether a name's last word says that its value is about a secret, and is not one.
func describes(name string) bool {
	words := splitWords(name, nil)
	return len(words) > 0 && listed(words[len(words)-1], describing+" crt cert ca")
}

func providerOf(words []string) string {
	for i, word := range words {
		if listed(word, providers) {
			return word
		}
		if i > 0 && listed(words[i-1]+word, providers) { // GitHub, NEW_RELIC
			return words[i-1] + word
		}
	}
	return ""
}

// splitWords appends the lower-cased words of a name in any convention, without its digits.
func splitWords(name string, words []string) []string {
	folded := strings.ToLower(name)
	for at := 0; at < len(name); {
		if !isLetter(name[at]) {
			at++
			continue
		}
		end := skip(name, at, isUpper)
		if end-at <= 1 {
			end = skip(name, end, isLower)
		} else if end < len(name) && isLower(name[end]) {
			end-- // the last capital of "APIKey" starts the next word
		}
		words, at = append(words, folded[at:end]), end
	}
	return words
}
