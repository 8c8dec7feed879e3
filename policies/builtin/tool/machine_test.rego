package uah.builtin.tool_test

test_destroying_the_machine_is_denied if {
	rulings(with_fact("destroy-system", "/")) == {"destroy-system": "deny"}
}

test_changing_the_machine_asks if {
	rulings(with_fact("administer", "crontab")) == {"administer": "ask"}
	rulings(with_fact("elevate", "sudo")) == {"elevate": "ask"}
	rulings(with_fact("write-outside", "~/.bashrc")) == {"write-outside": "ask"}
	rulings(with_fact("signal", "kill")) == {}
}
