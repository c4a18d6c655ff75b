// The floor: copies bytes between a client and one upstream, and looks at none of them. Usage: pipe.mjs PORT UPSTREAM
import { createServer } from 'node:http'
import { Pool } from 'undici'

const pool = new Pool(process.argv[3])
createServer((request, response) => {
  const pieces = []
  request.on('data', (piece) => pieces.push(piece))
  request.on('end', () => {
    const sent = {
      path: request.url,
      method: request.method,
      headers: { 'content-type': 'application/json' },
      body: Buffer.concat(pieces),
    }
    pool
      .stream(sent, ({ statusCode, headers }) => response.writeHead(statusCode, headers))
      .catch(() => response.destroy())
  })
}).listen(Number(process.argv[2]), '127.0.0.1', 4096)
