prompt: |
  format(-150) gives "$-1.50", and should give "-$1.50". Fix it.
steps:
  - read: src/format.js
  - write: src/format.js
    text: |
      exports.format = (cents) => (cents < 0 ? "-$" : "$") + (Math.abs(cents) / 100).toFixed(2)
  - run: npm test 2>&1 | tail -20
judge: |
  node -e 'assert.equal(require("./src/format").format(-150), "-$1.50")'
