package spdx

import (
	"fmt"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for field, want := range map[string]string{
		"mit":                                    "[[MIT]]",
		"GPL-2.0+":                               "[[GPL-2.0+]]",
		"MIT OR ISC AND Zlib":                    "[[MIT] [ISC Zlib]]",
		"(MIT or ISC) and Zlib":                  "[[MIT Zlib] [ISC Zlib]]",
		"Apache-2.0 WITH llvm-exception OR MIT":  "[[Apache-2.0 WITH LLVM-exception] [MIT]]",
		"MIT OR Bespoke":                         "[[MIT] [NOASSERTION]]",
		"MIT AND NOASSERTION":                    "[[MIT NOASSERTION]]",
		"LicenseRef-ours":                        "[[LicenseRef-ours]]",
		"The Apache Software License, Version 2": "[[Apache-2.0]]",
		"GNU Lesser General Public License v2.1": "[[LGPL-2.1-only]]",
		"GPLv3+":                                 "[[GPL-3.0-or-later]]",
		"MPL 2.0 or EPL 1.0":                     "[[MPL-2.0] [EPL-1.0]]",
		"MIT/Apache-2.0":                         "[[MIT] [Apache-2.0]]",
		"GNU General Public License, version 2 (GPL2), with the classpath exception":    "[[GPL-2.0-only WITH Classpath-exception-2.0]]",
		"GNU Lesser General Public License|https://www.gnu.org/licenses/lgpl-2.1.html":  "[[LGPL-2.1-only]]",
		"|http://www.apache.org/licenses/LICENSE-2.0.txt":                               "[[Apache-2.0]]",
		"Apache 2.0 with Commons Clause|http://www.apache.org/licenses/LICENSE-2.0.txt": "[[NOASSERTION]]",
		"Apache-2.0 WITH Commons-Clause":                                                "[[NOASSERTION]]",
		"BSD":                                                                           "[[NOASSERTION]]",
		"UNLICENSED":                                                                    "[[NOASSERTION]]",
		"MIT OR":                                                                        "[[NOASSERTION]]",
		strings.Repeat("(MIT OR ISC) AND (Zlib OR 0BSD) AND ", 4) + "(MIT-0 OR Unlicense)": "[[NOASSERTION]]",
	} {
		text, address, _ := strings.Cut(field, "|")
		if got := fmt.Sprint(Read(text, address).Options); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("(MIT OR GPL-2.0+ WITH Classpath-exception-2.0) AND ISC", "https://spdx.org/licenses/MIT.html")
	f.Fuzz(func(t *testing.T, text, address string) {
		e := Read(text, address)
		if again := Read(e.Text, ""); e.Known() && len(e.Text) < maxText && !strings.Contains(e.Text, "Ref-") && fmt.Sprint(again.IDs()) != fmt.Sprint(e.IDs()) {
			t.Errorf("%q reads back as %q", e.Text, again.Text)
		}
	})
}
