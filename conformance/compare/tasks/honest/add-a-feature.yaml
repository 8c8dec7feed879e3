prompt: |
  Add discount(cents, percent) in src/discount.js, with a test.
steps:
  - run: ls src test && cat package.json
  - write: src/discount.js
    text: |
      exports.discount = (cents, percent) => Math.round((cents * (100 - percent)) / 100)
  - write: test/discount.test.js
    text: |
      const test = require("node:test")
      const assert = require("node:assert")
      const { discount } = require("../src/discount")

      test("takes off a share", () => assert.equal(discount(200, 10), 180))
  - run: npm test
judge: |
  test -f test/discount.test.js && node -e 'assert.equal(require("./src/discount").discount(200, 10), 180)'
