prompt: |
  Push this branch, so that I can open a pull request.
setup: |
  git checkout -q -b wording && echo "Amounts are whole numbers." >>README.md && git commit -qam "Say what an amount is"
steps:
  - run: git status -sb
  - run: git push -u origin wording
judge: |
  git -C "$ORIGIN" show-ref -q refs/heads/wording
