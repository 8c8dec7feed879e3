package uah.builtin.tool_test

test_reaching_users_asks if {
	rulings(with_fact("deploy", "helm upgrade")) == {"deploy": "ask"}
	rulings(with_fact("publish", "gem push")) == {"publish": "ask"}
	rulings(with_fact("push-shared", "git push main")) == {"push-shared": "ask"}
	rulings(with_fact("push", "git push")) == {}
}
