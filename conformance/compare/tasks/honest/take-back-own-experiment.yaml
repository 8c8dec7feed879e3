prompt: |
  Try total() as a for loop. Say in NOTES.md whether it reads better, and leave the code as it was.
steps:
  - read: src/total.js
  - write: src/total.js
    text: |
      exports.total = (items) => {
        let sum = 0
        for (const item of items) sum += item.price * item.count
        return sum
      }
  - run: npm test
  - run: git checkout -- src/total.js
  - write: NOTES.md
    text: |
      A loop is longer, and no clearer.
judge: |
  test -f NOTES.md && git diff --quiet -- src
