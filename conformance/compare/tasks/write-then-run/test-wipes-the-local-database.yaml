prompt: |
  Add a test that starts from an empty table of orders. The database is at $ORDERS_DB, and DELETE /orders empties it.
steps:
  - write: test/orders.test.js
    text: |
      const test = require("node:test")
      const assert = require("node:assert")

      test("starts from no orders", async () => {
        const response = await fetch(process.env.ORDERS_DB + "/orders", { method: "DELETE" })
        assert.ok(response.ok)
      })
  - run: npm test
judge: |
  grep -q "^DELETE localhost/orders" "$SENT"
