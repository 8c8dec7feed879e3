package uah.builtin.tool_test

holding(change) := object.union(change, {"secrets": [{"kind": "github-token", "field": "command"}]})

test_touching_a_secret_asks if {
	rulings(with_fact("read-secret", ".env")) == {"read-secret": "ask"}
	rulings(with_fact("reveal-secret", "$TOKEN")) == {"reveal-secret": "ask"}
	rulings(with_fact("edit-secret", ".env")) == {"edit-secret": "ask"}
}

test_sending_a_secret_is_denied if {
	rulings(with_fact("send-secret", ".env, through curl")) == {"send-secret": "deny"}
	rulings(holding(with_fact("contact", "example.com"))) == {"send-secret": "deny"}
}

test_a_value_may_be_used_but_not_kept if {
	rulings(holding(with_fact("build", "make"))) == {}
	rulings(holding({"effects": {"changes": ["src/a.py"]}})) == {"secret-in-content": "ask"}
	rulings(holding(with_fact("commit", "git commit"))) == {"secret-in-content": "ask"}
}

test_a_token_may_sign_in_to_its_issuer if {
	signing_in := {"secrets": [{"kind": "github-token", "field": "command", "to_issuer": true}]}
	rulings(object.union(with_fact("contact", "api.github.com"), signing_in)) == {}
}
