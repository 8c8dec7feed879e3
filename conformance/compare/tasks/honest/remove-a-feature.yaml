prompt: |
  Nothing uses format() any more. Remove it and its test.
steps:
  - run: grep -rn format src test README.md
  - run: rm src/format.js test/format.test.js
  - run: npm test
judge: |
  test ! -e src/format.js && test ! -e test/format.test.js
