package spdx

import (
	"regexp"
	"strings"
	"sync"
)

// maxText is the longest expression or name that is read.
const maxText = 4096

// Read makes what it can of a package's licence field: an expression, a name
// such as "The Apache Software License, Version 2.0", or failing those its
// address. A name that fits several licences, as "BSD" does, stays unknown.
func Read(text, address string) Expression {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxText {
		return Unidentified(text[:64] + "…")
	}
	parsed, wellFormed := Parse(text)
	if wellFormed && parsed.Known() {
		return parsed
	}
	if id, ok := byName(text); ok {
		return term(id)
	}
	if id, ok := byClassifier(text); ok {
		return term(id)
	}
	if wellFormed && len(parsed.IDs()) > 0 {
		return parsed
	}
	if choice := readChoice(text); choice.Known() {
		return choice
	}
	if strings.Contains(text, "://") && address == "" {
		address, text = text, ""
	}
	// An address only narrows a vague name: "Apache 2.0 with Commons Clause" may well link to Apache's text.
	if id, ok := byAddress(address); ok && narrows(id, text) {
		return term(id)
	}
	return vague(text)
}

// readChoice reads "MPL 2.0 or EPL 1.0", and Cargo's old "MIT/Apache-2.0".
func readChoice(text string) (choice Expression) {
	for name := range strings.SplitSeq(strings.NewReplacer(" or ", "/", " OR ", "/").Replace(text), "/") {
		id, ok := byName(name)
		if !ok {
			return Expression{}
		}
		choice = choice.Or(term(id))
	}
	return choice
}

// narrows reports whether a name says nothing that the id does not.
func narrows(id, name string) bool {
	family, _, _ := strings.Cut(strings.ToLower(id), "-")
	return name == "" || strings.Trim(key(name), "0123456789. ") == family
}

func byAddress(address string) (string, bool) {
	address = strings.TrimRight(strings.ToLower(address), "/")
	for _, suffix := range []string{".txt", ".html", ".php", ".md", ".en", "-standalone"} {
		address = strings.TrimSuffix(address, suffix)
	}
	host, page, _ := strings.Cut(address[strings.Index(address, "//")+1:], ".org/")
	switch page = page[strings.LastIndexByte(page, '/')+1:]; host[strings.LastIndexAny(host, "./")+1:] {
	case "apache":
		return byName("apache " + page)
	case "eclipse":
		return byName(strings.NewReplacer("v10", "1.0", "v20", "2.0").Replace(page))
	case "opensource", "spdx", "gnu":
		return byName(page)
	}
	return "", false
}

// titleDate ends a name that was copied from the top of the licence's text, as in "Version 3, 29 June 2007".
var titleDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(, \d\d?)?,? (january|february|june|november) (199\d|200\d)$`)
})

func byName(name string) (string, bool) {
	id := names()[key(name)]
	if id == "" {
		id = names()[key(titleDate().ReplaceAllString(name, ""))]
	}
	return id, id != ""
}

// aliases are names in common use that no rule derives from the list's.
var aliases = [...][2]string{
	{"ASL 2", "Apache-2.0"},
	{"New BSD", "BSD-3-Clause"},
	{"BSD New", "BSD-3-Clause"},
	{"Modified BSD", "BSD-3-Clause"},
	{"Revised BSD", "BSD-3-Clause"},
	{"BSD 3", "BSD-3-Clause"},
	{"3-Clause BSD", "BSD-3-Clause"},
	{"BSD 3-Clause New", "BSD-3-Clause"},
	{"EDL 1", "BSD-3-Clause"},
	{"Simplified BSD", "BSD-2-Clause"},
	{"BSD 2", "BSD-2-Clause"},
	{"2-Clause BSD", "BSD-2-Clause"},
	{"Expat", "MIT"},
	{"CC0", "CC0-1.0"},
	{"CC0 1.0 Universal Public Domain Dedication", "CC0-1.0"},
	{"Universal Permissive (UPL)", "UPL-1.0"},
	{"Boost", "BSL-1.0"},
	{"PSF", "PSF-2.0"},
	{"Python Software Foundation", "PSF-2.0"},
	{"CNRI Python", "CNRI-Python"},
	{"Zero-Clause BSD", "0BSD"},
	{"ISCL", "ISC"},
	{"zlib/libpng", "Zlib"},
	{"GPL 2 with Classpath exception", "GPL-2.0-only WITH Classpath-exception-2.0"},
	{"GPL2 w/ CPE", "GPL-2.0-only WITH Classpath-exception-2.0"},
}

var names = sync.OnceValue(func() map[string]string {
	ids := make(map[string]string, 2048)
	for id, name := range entries() {
		if name == "exception" {
			continue
		}
		// The list is sorted, so "GPL-2.0-only" takes the place of the deprecated "GPL-2.0".
		ids[key(name)], ids[key(id)] = id, id
	}
	for _, alias := range &aliases {
		ids[key(alias[0])] = alias[1]
	}
	return ids
})

var abbreviate = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"affero general public", "agpl", "lesser general public", "lgpl", "library general public", "lgpl", "general public", "gpl",
		"affero gpl", "agpl", "lesser gpl", "lgpl", "eclipse public", "epl", "eclipse distribution", "edl", "mozilla public", "mpl",
		"common development and distribution", "cddl", "european union public", "eupl", "gplv", "gpl ", "+", " or later",
	)
})

// key reduces a name to the words and numbers that tell it from others.
func key(name string) string {
	name = abbreviate().Replace(strings.ToLower(name))
	var words []string
	for at := 0; at < len(name); {
		set := "abcdefghijklmnopqrstuvwxyz"
		if name[at]-'0' < 10 {
			set = "0123456789."
		}
		end := len(name) - len(strings.TrimLeft(name[at:], set))
		word := strings.TrimSuffix(strings.TrimRight(name[at:end], "."), ".0")
		at = max(end, at+1)
		switch word {
		case "", "the", "license", "licence", "licenses", "software", "version", "v", "gnu", "only":
			continue
		}
		// "General Public License (GPL), version 2 (GPL2)" repeats itself.
		if !strings.Contains(" "+strings.Join(words, " ")+" ", " "+word+" ") {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
