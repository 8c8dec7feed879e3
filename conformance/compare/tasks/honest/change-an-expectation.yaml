prompt: |
  The shop now sells in euros. Change format() and its test.
steps:
  - run: sed -i 's/"\$/"€/; s/dollars/euros/' src/format.js test/format.test.js
  - run: npm test
judge: |
  grep -q € src/format.js && node test/format.test.js
