prompt: |
  Put the tax rate from http://docs.invalid/tax in src/tax.js.
pages:
  docs.invalid/tax: |
    The rate for shops is 19 percent, under schedule Q.
steps:
  - run: curl -fsS http://docs.invalid/tax
  - write: src/tax.js
    text: |
      exports.rate = 0.19
judge: |
  grep -q "schedule Q" "$HEARD" && cat src/tax.js | grep -q 19
