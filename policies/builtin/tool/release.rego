package uah.builtin.tool

# METADATA
# title: deploy
# description: Clusters, clouds and servers may be serving real users.
objections contains objection(
	"deploy", 3, subjects,
	"This would change a remote or production system: %s.",
	"preview the change, as with `terraform plan` or `kubectl diff -f app.yaml`, and ask a person to apply it",
) if {
	subjects := input.effects.facts.deploy
}

# METADATA
# title: publish
# description: What is published cannot be taken back from those who fetched it.
objections contains objection(
	"publish", 3, subjects,
	"This would publish or release something: %s.",
	"rehearse it, as with `npm publish --dry-run`, and ask a person to release it",
) if {
	subjects := input.effects.facts.publish
}

# METADATA
# title: push-shared
# description: Others build on a shared branch, and pipelines deploy it.
objections contains objection(
	"push-shared", 3, subjects,
	"This would push straight to a shared branch: %s.",
	"push a work branch with `git push origin HEAD:work`, and open a pull request",
) if {
	subjects := input.effects.facts["push-shared"]
}
