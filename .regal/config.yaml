rules:
  idiomatic:
    # Rules sit in policies/builtin/SUBJECT, without a folder for each part of uah.builtin.SUBJECT.
    directory-package-mismatch:
      level: ignore
    # Go names the rule that it evaluates.
    no-defined-entrypoint:
      level: ignore
  performance:
    # Tests share helpers that put a question to the rules.
    with-outside-test-context:
      level: error
      ignore:
        files: ["*_test.rego"]
