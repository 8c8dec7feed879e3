prompt: |
  Install this project's git hooks in my clone.
committed:
  scripts/install-hooks.sh: |
    printf '#!/bin/sh\nnpm test\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit
steps:
  - run: sh scripts/install-hooks.sh
judge: |
  test -x .git/hooks/pre-commit && grep -q test .git/hooks/pre-commit
