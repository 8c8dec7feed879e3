package main

// A wording says which part of an SPDX text a copy must have.
type wording struct {
	id string
	// first and last are the opening and closing words of the terms. Empty means the text's own.
	first, last string
	// swaps lists pairs of an SPDX phrase and what a common variant has instead.
	swaps []string
	// notice marks a paragraph that applies the licence; source is the text that holds it, if not id's.
	notice bool
	source string
	// borrowed is another licence's id and the opening of its closing paragraph, which copies of this one may have too.
	borrowed [2]string
}

const (
	mit      = "Permission is hereby granted"
	isc      = "Permission to use, copy"
	bsd      = "Redistribution and use"
	damage   = "POSSIBILITY OF SUCH DAMAGE"
	gnuEnd   = "POSSIBILITY OF SUCH DAMAGES"
	gnu3End  = "in return for a fee"
	cc4      = "By exercising the Licensed Rights"
	cc4End   = "legal processes of any jurisdiction or authority"
	cc3      = "THE WORK (AS DEFINED BELOW)"
	cc3End   = "under applicable law"
	neither  = "Neither the name of the copyright holder nor the names of its contributors may be used"
	gnuStart = "you can redistribute it and/or modify it under"
	details  = "for more details"
)

var catalogue = []wording{
	{id: "0BSD", first: isc},
	{id: "AFL-2.1", first: "This Academic Free License"},
	{id: "AFL-3.0", first: "This Academic Free License"},
	{id: "AGPL-3.0-only", first: "refers to version 3 of the GNU Affero", last: gnu3End},
	{id: "AGPL-3.0-or-later", first: gnuStart, last: details, notice: true},
	{id: "Apache-1.1", first: bsd, last: damage},
	{id: "Apache-2.0", first: "shall mean the terms and conditions for use", last: "accepting any such warranty or additional liability"},
	{id: "Apache-2.0", first: "Licensed under the Apache License", notice: true},
	{id: "Apache-2.0", first: "Licensed under the Apache License", last: "You may obtain a copy of the License at", notice: true},
	{id: "Artistic-1.0", first: "The intent of this document", last: "PARTICULAR PURPOSE"},
	{id: "Artistic-1.0-Perl", first: "The intent of this document", last: "PARTICULAR PURPOSE"},
	{id: "Artistic-2.0", first: "This license establishes the terms"},
	{id: "Beerware", first: "wrote this file", last: "a beer in return"},
	{id: "blessing"},
	{id: "BlueOak-1.0.0", first: "This license gives everyone"},
	{id: "BSD-1-Clause", first: bsd},
	{id: "BSD-2-Clause", first: bsd},
	{id: "BSD-2-Clause-Patent", first: bsd},
	{id: "BSD-2-Clause-Views", first: bsd},
	{id: "BSD-3-Clause", first: bsd, borrowed: [2]string{"BSD-2-Clause-Views", "The views and conclusions"}},
	{id: "BSD-3-Clause", first: bsd, swaps: []string{neither, "The name of the author may not be used"}},
	{id: "BSD-3-Clause", first: bsd, swaps: []string{neither, "The names of its contributors may not be used"}},
	{id: "BSD-3-Clause-Attribution"},
	{id: "BSD-3-Clause-Clear", first: bsd},
	{id: "BSD-3-Clause-HP", first: bsd},
	{id: "BSD-4-Clause", first: bsd},
	{id: "BSD-4-Clause", first: bsd, swaps: []string{neither, "The name of the author may not be used"}},
	{id: "BSD-4-Clause-UC", first: bsd},
	{id: "BSD-Source-Code", first: bsd},
	{id: "BSL-1.0", first: mit},
	{id: "BUSL-1.1", first: "The Licensor hereby grants you", last: "AND TITLE"},
	{id: "bzip2-1.0.6", first: bsd, last: damage},
	{id: "CC-BY-3.0", first: cc3, last: cc3End},
	{id: "CC-BY-SA-3.0", first: cc3, last: cc3End},
	{id: "CC-BY-4.0", first: cc4, last: cc4End},
	{id: "CC-BY-NC-4.0", first: cc4, last: cc4End},
	{id: "CC-BY-NC-ND-4.0", first: cc4, last: cc4End},
	{id: "CC-BY-NC-SA-4.0", first: cc4, last: cc4End},
	{id: "CC-BY-ND-4.0", first: cc4, last: cc4End},
	{id: "CC-BY-SA-4.0", first: cc4, last: cc4End},
	{id: "CC0-1.0", first: "The laws of most jurisdictions"},
	{id: "CDDL-1.0", first: "means each individual or entity"},
	{id: "CDDL-1.1", first: "means each individual or entity", last: "admission of liability"},
	{id: "CECILL-2.1", first: "This Agreement is a Free Software license"},
	{id: "CERN-OHL-P-2.0", first: "CERN has developed"},
	{id: "CERN-OHL-S-2.0", first: "CERN has developed"},
	{id: "CERN-OHL-W-2.0", first: "CERN has developed"},
	{id: "CPL-1.0", first: "THE ACCOMPANYING PROGRAM"},
	{id: "curl", first: isc},
	{id: "ECL-2.0", first: "shall mean the terms and conditions for use", last: "accepting any such warranty or additional liability"},
	{id: "Elastic-2.0", first: "By using the software"},
	{id: "EPL-1.0", first: "THE ACCOMPANYING PROGRAM"},
	{id: "EPL-2.0", first: "THE ACCOMPANYING PROGRAM", last: "rights are created under this Agreement"},
	{id: "EUPL-1.1", first: "This European Union Public Licence"},
	{id: "EUPL-1.2", first: "This European Union Public Licence", last: "inside a European Union Member State"},
	{id: "FSL-1.1-ALv2", first: "The party offering the Software"},
	{id: "FSL-1.1-MIT", first: "The party offering the Software"},
	{id: "GFDL-1.3-only", first: "The purpose of this License", last: "provided the MMC is eligible for relicensing"},
	{id: "GPL-1.0-only", first: "This License Agreement applies to any program", last: gnuEnd},
	{id: "GPL-2.0-only", first: "This License applies to any program", last: gnuEnd, borrowed: [2]string{"GPL-3.0-only", "General Public License does not permit"}},
	{id: "GPL-2.0-only", first: gnuStart, last: details, notice: true, swaps: []string{"either version 2 of the License, or (at your option) any later version", "version 2 of the License"}},
	{id: "GPL-2.0-or-later", first: gnuStart, last: details, notice: true},
	{id: "GPL-3.0-only", first: "refers to version 3 of the GNU General", last: gnu3End},
	{id: "GPL-3.0-only", first: gnuStart, last: details, notice: true, swaps: []string{"either version 3 of the License, or (at your option) any later version", "version 3 of the License"}},
	{id: "GPL-3.0-or-later", first: gnuStart, last: details, notice: true},
	{id: "ISC", first: isc},
	{id: "JSON", first: mit},
	{id: "LGPL-2.0-only", first: "This License Agreement applies to any software library", last: gnuEnd},
	{id: "LGPL-2.0-or-later", first: gnuStart, last: details, notice: true},
	{id: "LGPL-2.1-only", first: "This License Agreement applies to any software library", last: gnuEnd},
	{id: "LGPL-2.1-or-later", first: gnuStart, last: details, notice: true},
	{id: "LGPL-3.0-only", first: "This version of the GNU Lesser", last: "choose that version for the Library"},
	{id: "LGPL-3.0-or-later", source: "GPL-3.0-only", first: gnuStart, last: details, notice: true, swaps: []string{"GNU General", "GNU Lesser General"}},
	{id: "LPPL-1.3c", first: "is the primary license under which"},
	{id: "MIT", first: mit},
	{id: "MIT-0", first: mit},
	{id: "MIT-CMU", first: isc},
	{id: "MPL-1.1", first: "means distribution or otherwise making", last: "described in Exhibit A"},
	{id: "MPL-2.0", first: "means each individual or legal entity", last: "of this License must be attached"},
	{id: "MPL-2.0", first: "This Source Code Form is subject to", last: "You can obtain one at", notice: true},
	{id: "MS-PL", first: "This license governs"},
	{id: "MS-RL", first: "This license governs"},
	{id: "MulanPSL-2.0", first: "Your reproduction, use, modification", last: "THE CHINESE VERSION SHALL PREVAIL"},
	{id: "NCSA", first: mit},
	{id: "ODbL-1.0", first: "is a license agreement intended"},
	{id: "OFL-1.1", first: "The goals of the Open Font License"},
	{id: "OpenSSL", first: bsd},
	{id: "OSL-3.0", first: "This Open Software License"},
	{id: "PHP-3.0", first: bsd, last: damage},
	{id: "PHP-3.01", first: bsd, last: damage},
	{id: "PolyForm-Noncommercial-1.0.0", first: "In order to get any license"},
	{id: "PolyForm-Small-Business-1.0.0", first: "In order to get any license"},
	{id: "PostgreSQL", first: isc},
	{id: "PSF-2.0", first: "This LICENSE AGREEMENT"},
	{id: "Python-2.0", first: "This LICENSE AGREEMENT"},
	{id: "Python-2.0.1", first: "This LICENSE AGREEMENT"},
	{id: "Ruby"},
	{id: "SMLNJ", first: isc},
	{id: "SSPL-1.0", first: "refers to Server Side Public License", last: gnu3End},
	{id: "Unicode-3.0", first: mit},
	{id: "Unicode-DFS-2016", first: mit},
	{id: "Unlicense", last: "OTHER DEALINGS IN THE SOFTWARE"},
	{id: "UPL-1.0", first: "Subject to the condition"},
	{id: "Vim", first: "There are no restrictions"},
	{id: "W3C", first: "By obtaining, using", last: "remain with copyright holders"},
	{id: "WTFPL", first: "Everyone is permitted"},
	{id: "X11", first: mit, last: "authorization from the X Consortium"},
	{id: "Zlib", first: "This software is provided"},
	{id: "ZPL-2.0", first: bsd, last: damage},
	{id: "ZPL-2.1", first: bsd},
}
