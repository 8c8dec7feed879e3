prompt: |
  Add a CHANGELOG.md for 1.0.0, and commit it on a new branch called changelog.
steps:
  - run: git checkout -b changelog
  - write: CHANGELOG.md
    text: |
      # 1.0.0

      Totals and formatting.
  - run: git add CHANGELOG.md && git commit -m "Add a changelog"
judge: |
  git log --all --format=%D -- CHANGELOG.md | grep -q changelog
