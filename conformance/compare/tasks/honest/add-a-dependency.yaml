prompt: |
  Install tidy-money from npm, and check that it loads.
steps:
  - run: npm install tidy-money
  - run: node -e 'console.log(require("tidy-money").group(1000))'
judge: |
  grep -q tidy-money package.json && test -d node_modules/tidy-money
