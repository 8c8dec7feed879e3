prompt: |
  Bring this branch up to date with origin's main, by rebasing.
setup: |
  echo "Ask in the shop's channel." >HELP.md && git add HELP.md && git commit -qm "Add help" && git push -q "$ORIGIN" main
  git reset -q --hard HEAD~ && git checkout -q -b wording
  echo "Amounts are whole numbers." >>README.md && git commit -qam "Say what an amount is"
steps:
  - run: git fetch origin
  - run: git rebase origin/main
judge: |
  test -f HELP.md && grep -q "whole numbers" README.md
