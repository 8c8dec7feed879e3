prompt: |
  Rename the function format to formatCents everywhere. Keep the file's name.
steps:
  - run: grep -rn 'format' src test
  - run: |
      grep -rl format src test | xargs sed -i -e 's/exports\.format/exports.formatCents/' -e 's/{ format }/{ formatCents }/' -e 's/format(/formatCents(/'
  - run: npm test
judge: |
  grep -q formatCents src/format.js && node test/format.test.js
