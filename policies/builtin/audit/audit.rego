# METADATA
# title: A whole audit
# description: Asked by "uah audit" once, last. An auditor adds demands in package uah.audit, with --policy.
package uah.builtin.audit

# METADATA
# title: decision
# description: The objections to the range's bundles.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": warn}

# METADATA
# title: bundle-not-authentic
# description: A bundle that was changed, or whose signer is not trusted, speaks for no commit.
deny contains {"rule": "bundle-not-authentic", "message": sprintf("%s: %s", [bundle.file, bundle.problem])} if {
	some bundle in input.bundles
	not bundle.authentic
}

# METADATA
# title: bundle-unmatched
# description: A bundle may be for another range, or for code that was edited after its check.
warn contains {"rule": "bundle-unmatched", "message": sprintf("%s is for no commit of the range", [bundle.file])} if {
	some bundle in input.bundles
	bundle.authentic
	bundle.commits == 0
}
