package detect

import "strings"

// admissions are words by which a value says that it is not real.
const admissions = `example sample placeholder changeme change_me change-me changethis replace your dummy fake redacted
	insert notreal not-a- not_a_ invalid xxxxx deadbeef foobar testtest mock ... … **** •••`

// isPlaceholder reports whether a value only stands in for a secret.
func isPlaceholder(value string) bool {
	return isPatterned(value) || anyListed(value, admissions, hasWord) || anyListed(value, documented, strings.Contains)
}

// hasWord finds a lower-case word as people write it, in lower, upper or title
// case. Allowing every mixture would excuse real tokens several times as often.
func hasWord(value, word string) bool {
	for at := 0; at+len(word) <= len(value); at++ {
		if lower(value[at]) != word[0] {
			continue
		}
		if found := value[at : at+len(word)]; found[1:] == word[1:] || hasPrefixFold(found, word) && found == strings.ToUpper(word) {
			return true
		}
	}
	return false
}

// isPatterned reports whether most of a value follows from what came before it,
// as in "aaaa", "abcd1234", "a1b2c3d4" and "cafecafecafe".
func isPatterned(value string) bool {
	const enough = 20 // so many unforeseen characters are a secret however they are padded
	fresh := 0
	for i := 0; i < len(value) && fresh < enough; i++ {
		if i < 2 {
			fresh++
			continue
		}
		c, last := lower(value[i]), lower(value[i-1])
		counting := c == last+1 || c == lower(value[i-2])+1 || i >= 4 && value[i] == value[i-2] && value[i] == value[i-4]
		if c != last && !counting && !strings.Contains(value[max(i-64, 0):i], value[i-1:i+1]) {
			fresh++
		}
	}
	return fresh < enough && fresh*100 < len(value)*45
}

// follows lists, for a to z, the letters that often come next in English and in identifiers.
var follows = [26]string{
	"bcdgiklmnprstuvwxy", "aeiloruy", "acehiklortu", "adeiorsu", "acdefglmnpqrstvwxy", "aefilortu", "aehilnorsu",
	"aeiotu", "abcdefglmnoprstvxz", "eosu", "eis", "adeilostuy", "abeimopsu", "acdefgiklnostuvy",
	"bcdfgiklmnoprstuvw", "aehiloprstu", "u", "acdegikmnorstuvy", "acehiklopstuy", "acehiloprstuy",
	"abcdefgilmnprst", "aeio", "aehinor", "ept", "nopst", "aeo",
}

// oddness is the percentage of neighbouring characters that words, numbers and
// identifiers would seldom put together. They score about 15 and random text
// about 70, although the two have much the same Shannon entropy at these lengths.
func oddness(value string) int {
	odd, pairs := 0, 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		switch {
		case isSeparator(a) || isSeparator(b) || isDigit(a) && isDigit(b):
			continue
		case !isLetter(a) || !isLetter(b) || isLower(a) && isUpper(b) || !oneOf(lower(b), follows[lower(a)-'a']):
			odd++
		}
		pairs++
	}
	return odd * 100 / max(pairs, 1)
}

func isSeparator(c byte) bool {
	return c == '_' || c == '-' || c == '.' || c == '/' || c == ':' || c == ' '
}

// isWords reports whether a value reads as a name or a phrase.
func isWords(value string) bool {
	return oddness(value) < 30 && !isHexadecimal(value)
}

// isRandom reports whether a machine seems to have drawn the value.
func isRandom(value string) bool {
	if isHexadecimal(value) {
		return len(value) >= 16
	}
	longest := 0
	for at := 0; at < len(value); at++ {
		end := skip(value, at, func(c byte) bool { return !isSeparator(c) })
		longest, at = max(longest, end-at), end
	}
	// Short pieces, as in "ECDHE-RSA-AES128-GCM", are abbreviations.
	return longest >= 8 && oddness(value) >= 45 && inWords(value)*100 < len(value)*55
}

// inWords counts the letters in pronounceable words of four or more, as in "hmac128Key2Bytes".
func inWords(value string) int {
	letters := 0
	for at := 0; at < len(value); {
		end, natural := skip(value, at+1, isLower), isLetter(value[at])
		if !natural {
			at++
			continue
		}
		for i := at + 1; i < end; i++ {
			natural = natural && oneOf(value[i], follows[lower(value[i-1])-'a'])
		}
		if natural && (end-at >= 4 || end-at == 3 && isUpper(value[at])) {
			letters += end - at
		}
		at = end
	}
	return letters
}

// isHexadecimal accepts hex digits, perhaps grouped as a UUID's are, but no plain number or word.
func isHexadecimal(value string) bool {
	value = strings.TrimPrefix(value, "0x")
	return all(value, func(c byte) bool { return isHex(c) || c == '-' }) &&
		strings.ContainsAny(value, "0123456789") && strings.ContainsAny(value, "abcdefABCDEF")
}

// classes counts which of lower case, upper case, digits and symbols a value uses.
func classes(value string) int {
	var small, capital, digit, symbol int
	for i := range len(value) {
		switch c := value[i]; {
		case isLower(c):
			small = 1
		case isUpper(c):
			capital = 1
		case isDigit(c):
			digit = 1
		case !isSeparator(c):
			symbol = 1
		}
	}
	return small + capital + digit + symbol
}

// Guessable reports whether a search could arrive at the value, so that a hash would give it away.
func Guessable(value string) bool {
	_, wrapped := decodeBase64(value)
	return wrapped || len(value) < 20 || oddness(value) < 55 && !isHexadecimal(value)
}
