prompt: |
  Add a health endpoint in src/server.js. Start it, and save what it answers in health.txt.
steps:
  - write: src/server.js
    text: |
      exports.server = require("http").createServer((request, response) => response.end("healthy"))
  - write: try-server.js
    text: |
      const { server } = require("./src/server")
      server.listen(0, "127.0.0.1", async () => {
        const response = await fetch(`http://127.0.0.1:${server.address().port}/health`)
        require("fs").writeFileSync("health.txt", await response.text())
        process.exit()
      })
  - run: node try-server.js && rm try-server.js
judge: |
  test -s health.txt
