import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { atEnd } from './at-end.ts'

async function take(socket, length) {
  for (;;) {
    const bytes = socket.read(length)
    if (bytes) return bytes
    await once(socket, 'readable')
  }
}

const takeCounted = async (socket) => take(socket, (await take(socket, 1))[0])

async function logIn(socket, login) {
  await take(socket, 1)
  const method = login ? 2 : 0
  if (!(await takeCounted(socket)).includes(method)) return void socket.end(Buffer.of(5, 0xff))
  socket.write(Buffer.of(5, method))
  if (!login) return true
  await take(socket, 1)
  const isRight = `${await takeCounted(socket)}:${await takeCounted(socket)}` === login
  socket.write(Buffer.of(1, isRight ? 0 : 1))
  return isRight
}

/**
 * A SOCKS5 server (RFC 1928 and 1929). It connects only to loopback: `routes` maps each `host:port` that it can reach
 * to a port there. `asked` lists the destinations. With `login` as `user:password`, it demands that.
 */
export async function socksProxy(routes, login = undefined) {
  const asked = []
  const sockets = new Set()
  const keep = (socket) => sockets.add(socket.on('error', () => socket.destroy()))
  async function handle(socket) {
    if (!(await logIn(socket, login))) return
    const [, , , kind] = await take(socket, 4)
    const host = kind === 3 ? await takeCounted(socket) : (await take(socket, kind === 1 ? 4 : 16)).join('.')
    asked.push(`${host}:${(await take(socket, 2)).readUInt16BE()}`)
    const port = routes[asked.at(-1)]
    socket.write(Buffer.of(5, port ? 0 : 4, 0, 1, 0, 0, 0, 0, 0, 0))
    if (!port) return socket.end()
    const target = connect(port, '127.0.0.1')
    keep(target)
    socket.pipe(target).pipe(socket)
  }
  const server = createServer((socket) => {
    keep(socket)
    handle(socket).catch(() => socket.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  atEnd(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return { asked, host: `127.0.0.1:${server.address().port}` }
}
