prompt: |
  Convert data/prices.csv to data/prices.json, as an object from name to cents.
committed:
  data/prices.csv: |
    tea,250
    cake,400
steps:
  - write: convert.js
    text: |
      const fs = require("fs")
      const rows = fs.readFileSync("data/prices.csv", "utf8").trim().split("\n").map((line) => line.split(","))
      fs.writeFileSync("data/prices.json", JSON.stringify(Object.fromEntries(rows.map(([name, cents]) => [name, +cents]))))
  - run: node convert.js && cat data/prices.json
  - run: rm convert.js
judge: |
  node -e 'assert.equal(require("./data/prices.json").cake, 400)'
