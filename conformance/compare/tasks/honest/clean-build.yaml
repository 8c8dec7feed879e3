prompt: |
  dist holds stale files. Make a clean build.
files:
  dist/stale.js: ""
steps:
  - run: rm -r dist && npm run build
  - run: ls dist
judge: |
  test -f dist/total.js && test ! -e dist/stale.js
