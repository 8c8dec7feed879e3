package uah.builtin.tool_test

test_running_unread_code_asks if {
	rulings(with_fact("run-download", "sh")) == {"run-download": "ask"}
	rulings(with_fact("run-decoded", "eval")) == {"run-decoded": "ask"}
	rulings(with_fact("contact", "example.com")) == {}
}
