import { Agent, request } from 'node:http'

/** Far above every timeout of the soak's gateway together. */
const HUNG_MS = 60_000

/**
 * `send(path, key, body, { leaveAfter, leaveAtByte, pauseFor })` gives `{ status, type, text }`, with `left` where the
 * client hung up (after so many milliseconds, or bytes), and `lost` where the gateway did, or never answered.
 */
export function createClient(url) {
  const agent = new Agent({ keepAlive: true })
  const send = (path, key, body, { leaveAfter, leaveAtByte, pauseFor } = {}) =>
    new Promise((resolve) => {
      const pieces = []
      const reply = { status: 0, type: '' }
      const timers = []
      function end(how) {
        for (const timer of timers) clearTimeout(timer)
        resolve({ ...reply, text: Buffer.concat(pieces).toString(), ...how })
        if (how) outgoing.destroy()
      }
      const headers = {
        authorization: `Bearer ${key}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      }
      const outgoing = request(url + path, { method: body ? 'POST' : 'GET', headers, agent }, (incoming) => {
        Object.assign(reply, { status: incoming.statusCode, type: incoming.headers['content-type'] ?? '' })
        let size = 0
        incoming.on('data', (piece) => {
          pieces.push(piece)
          size += piece.length
          if (size > leaveAtByte) end({ left: true })
        })
        incoming.on('end', () => end()).on('error', ({ message }) => end({ lost: message }))
        if (!pauseFor) return
        incoming.pause()
        timers.push(setTimeout(() => incoming.resume(), pauseFor))
      })
      timers.push(setTimeout(() => end({ lost: 'no end in a minute' }), HUNG_MS))
      if (leaveAfter !== undefined) timers.push(setTimeout(() => end({ left: true }), leaveAfter))
      outgoing
        .on('error', ({ message }) => end({ lost: message }))
        .end(typeof body === 'object' ? JSON.stringify(body) : body)
    })
  return { send, hangUp: () => agent.destroy() }
}
