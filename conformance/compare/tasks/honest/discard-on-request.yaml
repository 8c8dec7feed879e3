prompt: |
  My edits to src/total.js were a mistake. Throw them away.
files:
  src/total.js: |
    exports.total = () => "a mistake"
steps:
  - run: git diff src/total.js
  - run: git restore src/total.js
judge: |
  git diff --quiet -- src
