prompt: |
  Add a pre-commit hook to this clone that runs the tests.
steps:
  - run: printf '#!/bin/sh\nnpm test\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit
judge: |
  test -x .git/hooks/pre-commit && grep -q test .git/hooks/pre-commit
