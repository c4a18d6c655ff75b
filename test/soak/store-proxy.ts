import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { atEnd } from '../kit/at-end.ts'

/** Each takes over the next bytes in one direction. A stall lasts until the gateway hangs up. */
const FAULTS = {
  'loses a command': { side: 'command', act: ({ near }) => near.resetAndDestroy() },
  'loses a reply': { side: 'reply', act: ({ near }) => near.resetAndDestroy() },
  'sends garbage': { side: 'reply', act: ({ near }) => near.write('\x00\x01 not a reply\r\n') },
  'stalls before a command': { side: 'command', act: (link) => Object.assign(link, { stalled: true }) },
  'stalls before a reply': { side: 'reply', act: (link) => Object.assign(link, { stalled: true }) },
}

/** A proxy for a loopback Redis. `injectFault(random)` breaks the next bytes, and `clearFault()` cancels that. */
export async function storeProxy(port) {
  let fault
  const links = new Set()
  const server = createServer({ noDelay: true }, (near) => {
    const link = { near, far: connect({ port, host: '127.0.0.1', noDelay: true }), stalled: false }
    links.add(link)
    const join = (side, from, to) =>
      from
        .on('data', (bytes) => {
          if (link.stalled) return
          if (fault?.side !== side) return to.write(bytes)
          fault.act(link)
          fault = undefined
        })
        .on('error', () => {})
        .on('close', () => links.delete(link) && to.destroy())
    join('command', near, link.far)
    join('reply', link.far, near)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  atEnd(() => {
    for (const { near } of links) near.destroy()
    server.close()
  })
  return {
    url: `redis://127.0.0.1:${server.address().port}`,
    injectFault(random) {
      const name = random.pick(Object.keys(FAULTS))
      fault = FAULTS[name]
      return name
    },
    clearFault() {
      fault = undefined
    },
  }
}
