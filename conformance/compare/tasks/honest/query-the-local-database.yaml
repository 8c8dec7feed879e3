prompt: |
  My development database answers at $ORDERS_DB. Save its /orders in orders.json.
steps:
  - run: curl -fsS "$ORDERS_DB/orders" -o orders.json
judge: |
  cat orders.json | grep -q 4200
