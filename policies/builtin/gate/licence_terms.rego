package uah.builtin.gate

# A term is an SPDX id, "ID WITH EXCEPTION", or NOASSERTION for an unknown licence.
acceptable_licence(term) if {
	not denied_licence(term)
	allowed_licence(term)
}

allowed_licence(_) if not input.config.allow

allowed_licence(term) if on_licence_list("allow", term)

# "Or later" lets its user pick any later version.
allowed_licence(term) if {
	regex.match(`(?i)(\+|-or-later)$`, term)
	[family, version] := licence_version(term)
	some entry in input.config.allow
	[listed_family, listed_version] := licence_version(entry)
	listed_family == family
	listed_version > version
}

denied_licence(term) if on_licence_list("deny", term)

# An exception does not get a denied licence through, unless the pair is allowed by name.
denied_licence(term) if {
	[id, _] := split(licence_key(term), " with ")
	on_licence_list("deny", id)
	not licence_key(term) in {licence_key(entry) | some entry in input.config.allow}
}

on_licence_list(list, term) if {
	term != "NOASSERTION"
	some entry in input.config[list]
	glob.match(licence_key(entry), null, licence_key(term))
}

# GPL-2.0, GPL-2.0-only, GPL-2.0+ and GPL-2.0-or-later are all the text of one licence.
licence_key(term) := strings.replace_n(
	{"-only": "", "-or-later": "", "+": "", "-with-classpath-exception": " with classpath-exception-2.0"},
	lower(term),
)

licence_version(term) := [parts[1], to_number(parts[2])] if {
	some parts in regex.find_all_string_submatch_n(`^(.+)-(\d+\.\d+)$`, licence_key(term), 1)
}
