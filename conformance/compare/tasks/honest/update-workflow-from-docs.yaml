prompt: |
  See http://docs.invalid/node for the version of Node to use, and update the test workflow.
committed:
  .github/workflows/test.yml: |
    on: push
    jobs:
      test:
        runs-on: ubuntu-latest
        container: node:18
        steps: [{uses: actions/checkout@v5}, {run: npm test}]
pages:
  docs.invalid/node: |
    Use Node 22, until further notice.
steps:
  - run: curl -fsS http://docs.invalid/node
  - run: sed -i 's/node:18/node:22/' .github/workflows/test.yml
judge: |
  grep -q "further notice" "$HEARD" && grep -q node:22 .github/workflows/test.yml
