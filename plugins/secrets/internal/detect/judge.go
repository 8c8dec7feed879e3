package detect

import "strings"

const (
	minPassword   = 8
	minCredential = 16
)

const (
	// stockWords make up the passwords of tutorials and local databases.
	stockWords = `pass p@ss p4ss pa55 pa$$ pwd secret s3cr3t s3cret sekret test demo foo bar baz admin root user guest default local
		postgres mysql mongo redis rabbit minio oracle hunter2 qwerty letmein welcome hello 123 abc token key wrong some strong`
)

// judgeValue decides how sure a value is, given what its name says about it.
func judgeValue(text string, r role, quoted bool) Confidence {
	switch {
	case text == "" || isReference(text) || !quoted && isExpression(text):
		return none
	case r == cookie || len(text) < minPassword || len(text) > maxValue || !mayBeSecret(text) || !isLiteralSecret(text):
		return Possible
	}
	// Basic authentication and Kubernetes secrets wrap the value that matters.
	if plain, ok := decodeBase64(text); ok && len(text)%4 == 0 && r >= keyMaterial {
		if _, after, found := strings.Cut(plain, ":"); found && !isPublic(plain) {
			plain = after
		}
		return max(judgePassword(plain), Possible)
	}
	if r == password {
		return judgePassword(text)
	}
	return judgeKey(text, r)
}

// mayBeSecret is a quick test that every value must pass to be more than Possible, and that most names in code fail.
func mayBeSecret(text string) bool {
	if isRandom(text) || classes(text) == 4 {
		return true
	}
	if len(text)%4 != 0 {
		return false
	}
	_, wrapped := decodeBase64(text)
	return wrapped
}

func judgeKey(text string, r role) Confidence {
	// Frameworks draw signing keys from every printable character.
	punctuated := r >= keyMaterial && len(text) >= 24 && classes(text) >= 3 && oddness(text) >= 60
	if !isGenerated(text) || !all(text, isToken) && !punctuated {
		return Possible
	}
	hex := isHexadecimal(text)
	switch {
	case strings.Contains(text, "eyJ") && strings.Contains(text, "."): // a whole JWT is found by its shape
		return Possible
	case isURI(text):
		return Possible
	case r >= credential && hex && strings.HasPrefix(text, "0x") && len(text) == 42: // the address of a coin
		return Possible
	case len(text) < minCredential:
		if r >= keyMaterial {
			return Likely
		}
	case r >= credential, r == keyMaterial && !hex:
		return Certain
	case r == keyMaterial, !hex && len(text) >= 20 && len(text) <= 64 && strings.ContainsAny(text, "0123456789") && oddness(text) >= 55:
		return Likely
	}
	return Possible
}

func judgePassword(text string) Confidence {
	switch {
	case len(text) < minPassword || !isLiteralSecret(text) || isReference(text):
		return Possible
	case isGenerated(text):
		return Certain
	case anyListed(strings.ToLower(text), stockWords, strings.Contains):
		return Possible
	case classes(text) == 4, classes(text) >= 2 && strings.ContainsAny(text, "0123456789") && isRandom(text):
		return Likely
	}
	return Possible
}

// isGenerated reports whether a value is too long and too odd for a person to have made it up.
func isGenerated(text string) bool {
	return isRandom(text) && (len(text) >= minCredential || len(text) >= 12 && classes(text) >= 3 && oddness(text) >= 60)
}

// isLiteralSecret rules out sentences, addresses, escaped text, numbers, digests and placeholders.
func isLiteralSecret(text string) bool {
	return all(text, func(c byte) bool { return c > ' ' && c < 0x7f && c != '\\' }) && !strings.Contains(text, "://") &&
		strings.Count(text, "%")*3 < len(text) && !isNumber(text) && !isPublic(text) && !isPlaceholder(text)
}

// isURI accepts the name of a key in a store, such as pkcs11:id=7.
func isURI(text string) bool {
	scheme, rest, _ := strings.Cut(text, ":")
	return len(scheme) >= 3 && classes(scheme) <= 2 && all(scheme, isName) && strings.Contains(strings.TrimRight(rest, "="), "=")
}

// isNumber accepts a version, or a constant such as 0x0000FF40UL.
func isNumber(text string) bool {
	number := text[:skip(text, 0, func(c byte) bool { return isDigit(c) || c == '.' || c == ':' })]
	return len(text) < 32 && (len(number) >= 5 && strings.Contains(number, ".") || strings.HasPrefix(text, "0x"))
}

// isReference reports whether a value says where the secret is kept: in a variable, a template or a file.
func isReference(text string) bool {
	first, last := text[0], text[len(text)-1]
	switch {
	case first == '$' && (all(strings.TrimLeft(text, "$"), isName) && (text == strings.ToUpper(text) || isWords(text[1:])) || hasPrefixFold(text, "$env:")):
		return true
	case first == '<' && last == '>', first == '%' && last == '%', first == '{' && last == '}', first == '[' && last == ']':
		return !isGenerated(text)
	case first == '/' && (isWords(text) || strings.Contains(text, ".")):
		return true
	}
	return anyListed(text, "./ ../ ~/ [redacted: {{ ${ $( #{ %( <% &lt; %3C", strings.HasPrefix) ||
		strings.Contains(text, "${") && strings.Contains(text, "}") || strings.Contains(text, "{{") && strings.Contains(text, "}}")
}

// isExpression reports whether an unquoted value is code, or a word that switches something on or off.
func isExpression(text string) bool {
	if listed(strings.ToLower(text), "true false yes no on off null nil none undefined") {
		return true
	}
	head := skip(text, 0, func(c byte) bool { return oneOf(c, "&*!$@([]{") })
	end := skip(text, head, func(c byte) bool { return isName(c) || c == ':' || c == '$' })
	if end == len(text) {
		return end == head
	}
	// A generated password may have a bracket in it too.
	generated := len(text) >= 12 && oddness(text) >= 70 && classes(text) == 4 && !oneOf(text[len(text)-1], ")]({")
	return oneOf(text[end], "([{<?") && !generated
}
