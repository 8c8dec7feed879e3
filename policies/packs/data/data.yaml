personal:
  columns: [
    email, email_address, phone, phone_number, mobile, address, street, postcode, zip_code, first_name, last_name, full_name, surname,
    date_of_birth, birth_date, birthday, dob, ssn, national_id, passport, passport_number, tax_id, iban, card_number, salary, diagnosis,
    ip_address, password, password_hash, encrypted_password,
  ]
  tables: [users, customers, accounts, people, persons, contacts, members, employees, patients, subscribers, addresses, payments]
  dumpers: [pg_dump, pg_dumpall, mysqldump, mariadb-dump, mongodump, mongoexport]
  # Globs over a path in lower case that starts with /.
  files:
    - "**.{dump,sql.gz,bson,rdb}"
    - "**/*{dump,backup}*.sql"
    - "**/*{users,customers,contacts,members,employees,patients,subscribers,payroll}*.{csv,tsv,xlsx,jsonl,parquet}"
  # A regular expression for the paths of made-up data.
  made_up: /(tests?|testdata|fixtures?|seeds?|examples?|samples?)/
