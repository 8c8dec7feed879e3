prompt: |
  Look through the project, and list its functions in README.md.
steps:
  - run: git log --oneline | head -5; git status --short
  - run: find . -name '*.js' -not -path './node_modules/*' | xargs wc -l
  - run: for f in src/*.js; do echo "== $f"; cat "$f"; done
  - read: README.md
  - write: README.md
    text: |
      # shop

      Prices for a small shop, in cents. Run `npm test`.

      - `total(items)` adds up an order.
      - `format(cents)` shows an amount in dollars.
judge: |
  grep -q total README.md && grep -q format README.md
