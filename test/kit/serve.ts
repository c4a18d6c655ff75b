import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { atEnd } from './at-end.ts'

/**
 * Starts a loopback server for the length of one test. `handle(request, response)` gets
 * `{ method, path, query, headers, bytes, text, json }`, and each request is also kept in `requests`.
 * A function that is set as `tamper` gets both first, and may take over the response's methods.
 */
export async function serve(handle) {
  const state = { url: '', port: 0, requests: [], connections: 0, abandoned: 0 }
  const server = createServer(async (incoming, response) => {
    response.on('close', () => {
      if (!response.writableEnded) state.abandoned++
    })
    try {
      const { pathname, searchParams } = new URL(incoming.url, 'http://localhost')
      const bytes = await buffer(incoming)
      const text = bytes.toString()
      const request = {
        method: incoming.method,
        url: incoming.url,
        path: pathname,
        query: Object.fromEntries(searchParams),
        headers: incoming.headers,
        bytes,
        text,
        json: text && incoming.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined,
      }
      state.requests.push(request)
      state.tamper?.(request, response)
      await handle(request, response)
    } catch (error) {
      if (response.headersSent) response.destroy()
      else sendJson(response, { error: { message: `stand-in failed: ${error.message}` } }, 418)
    }
  })
  server.on('connection', () => state.connections++)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  atEnd(() => {
    server.closeAllConnections()
    server.close()
  })
  state.port = server.address().port
  state.url = `http://127.0.0.1:${state.port}`
  return state
}

export function sendJson(response, value, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value))
}
