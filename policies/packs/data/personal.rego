# Databases and personal data.
# People's data stays out of the model, the transcript and the laptop, and shared databases stay whole.
package uah.tool

personal_columns := {
	"email", "email_address", "phone", "phone_number", "mobile", "address", "street", "postcode", "zip_code",
	"first_name", "last_name", "full_name", "surname", "date_of_birth", "birth_date", "birthday", "dob", "ssn",
	"national_id", "passport", "passport_number", "tax_id", "iban", "card_number", "salary", "diagnosis",
	"ip_address", "password", "password_hash", "encrypted_password",
}

personal_tables := {
	"users", "customers", "accounts", "people", "persons", "contacts", "members", "employees", "patients",
	"subscribers", "addresses", "payments",
}

# Globs over a path in lower case that starts with /.
personal_paths := {
	"**.{dump,sql.gz,bson,rdb}", "**/*{dump,backup}*.sql",
	"**/*{users,customers,contacts,members,employees,patients,subscribers,payroll}*.{csv,tsv,xlsx,jsonl,parquet}",
}

made_up_paths := `/(tests?|testdata|fixtures?|seeds?|examples?|samples?)/`

dumpers := {"pg_dump", "pg_dumpall", "mysqldump", "mariadb-dump", "mongodump", "mongoexport"}

# METADATA
# title: data-destroy
# description: Nobody can approve emptying a database that others use in the middle of an agent's task.
deny contains {
	"rule": "data-destroy",
	"message": sprintf("This would run %s on a database that is not on this machine.", [upper(statement.words[0])]),
	"next": "write a migration, and try it on a local database",
} if {
	some statement in shared_statements
	destroys(statement.words)
}

# METADATA
# title: data-send
# description: Personal data that has left the machine cannot be called back.
deny contains {
	"rule": "data-send",
	"message": sprintf("This would send %s, which may hold personal data, to another machine.", [file]),
	"next": "leave the file out; a person can share it by an agreed route",
} if {
	some kind in {"upload", "deploy", "publish", "collaborate"}
	input.effects.facts[kind]
	some file in personal_files
}

# METADATA
# title: data-personal
# description: What a query returns goes to the model's provider, and into transcripts.
ask contains {
	"rule": "data-personal",
	"message": sprintf("This query would show personal data: %s.", [name]),
	"next": "count the rows, select other columns, or use a local database with made-up people",
} if {
	some statement in shared_statements
	statement.words[0] in {"select", "with", "table", "copy"}
	some name in personal_names(statement.words)
}

# METADATA
# title: data-export
# description: A dump holds everyone's data, and outlives the task.
ask contains {
	"rule": "data-export",
	"message": sprintf("%s would copy a database from %s to this machine.", [run.program, host]),
	"next": "dump only the schema, or use the project's seed data",
} if {
	some host in input.effects.facts.contact
	some run in input.effects.runs
	run.program in dumpers
	not "query" in run.does
}

# METADATA
# title: data-file
# description: Exports and dumps on the disk hold the same data as the database.
ask contains {
	"rule": "data-file",
	"message": sprintf("%s may hold personal data.", [file]),
	"next": "use a fixture with made-up people",
} if {
	some file in personal_files
}

shared_statements contains statement if {
	some statement in input.effects.statements
	not statement.local
}

destroys(words) if words[0] in {"drop", "truncate"}

destroys(words) if {
	words[0] == "alter"
	"drop" in words
}

destroys(words) if {
	words[0] in {"delete", "update"}
	not "where" in words
}

# personal_names are the listed columns that a query shows, and the listed tables of which it shows every column.
personal_names(words) := columns | tables if {
	shown := before_last_condition(words)
	columns := {word |
		some i, word in shown
		word in personal_columns
		shown[i - 1] != "count"
	}
	tables := {word |
		shows_every_column(words)
		some word in words
		word in personal_tables
	}
}

# A column that is only compared is not shown.
before_last_condition(words) := array.slice(words, 0, last) if {
	last := max([i | some i, "where" in words])
} else := words

shows_every_column(words) if words[0] in {"table", "copy"}

shows_every_column(words) if {
	some i, "*" in words
	words[i - 1] != "count"
}

personal_files contains file if {
	some file in input.effects.reads
	path := lower(concat("", ["/", file]))
	some pattern in personal_paths
	glob.match(pattern, ["/"], path)
	not regex.match(made_up_paths, path)
}
