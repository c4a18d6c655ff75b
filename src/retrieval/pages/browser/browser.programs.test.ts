import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { APPS, appRoutes, shell } from '../../../../test/kit/apps.ts'
import { launchChromium } from '../../../../test/kit/browser.ts'
import { article, redirects, refusal, sends, site, startFetcher } from '../../../../test/kit/fetching.ts'
import { freePort } from '../../../../test/kit/free-port.ts'

// A public site is a name behind a loopback proxy. The private host that it must not reach is a loopback server too.

const script = (code) => sends(code, 'text/javascript')
const withBrowser = (options = {}) => startFetcher({ browser: { sandbox: false }, timeoutSeconds: 100, ...options })

let remote
afterAll(async () => (await remote)?.browser.close())

/** A browser that has none of our flags, and can itself reach every loopback server. */
async function remoteBrowser() {
  remote ??= freePort().then(async (port) => ({
    browser: await launchChromium([`--remote-debugging-port=${port}`]),
    endpoint: `http://127.0.0.1:${port}`,
  }))
  return { endpoint: (await remote).endpoint }
}

test('real apps are read', async () => {
  const { url } = await site(await appRoutes())
  const fetch = withBrowser()
  for (const [name, path, texts] of APPS) {
    const page = await fetch(url + path)
    expect(page, name).toMatchObject({ url: url + path, readBy: 'browser', private: true })
    for (const text of texts) expect(page.content, name).toContain(text)
  }
})

describe.each([
  ['the local browser', async () => ({ sandbox: false })],
  ['a remote browser', remoteBrowser],
])('%s', (_name, settings) => {
  test('a public page reaches no private host, not even an allowed one', async () => {
    const inside = await site({ '/': article('Secret.') })
    const udp = createSocket('udp4')
    const packets = []
    udp.on('message', (packet) => packets.push(packet))
    await once(udp.bind(0, '127.0.0.1'), 'listening')
    onTestFinished(() => udp.close())
    const attempts = `
      const to = '${inside.url}/', ws = to.replace('http', 'ws')
      const attempt = (run) => { try { run()?.catch?.(() => {}) } catch {} }
      attempt(() => fetch(to, { mode: 'no-cors' }))
      attempt(() => fetch('http://app.example/bounce', { mode: 'no-cors' }))
      attempt(() => new WebSocket(ws))
      attempt(() => new WebSocketStream(ws).opened)
      attempt(() => new EventSource(to))
      attempt(() => navigator.sendBeacon(to))
      attempt(() => open(to))
      attempt(() => {
        const frame = document.body.appendChild(document.createElement('iframe'))
        const peer = new frame.contentWindow.RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] })
        peer.createDataChannel('a')
        return peer.setLocalDescription()
      })`
    const web = await site({
      'http://app.example/': shell(
        `${attempts}; new Worker('/worker.js').onmessage = ({ data }) => setTimeout(() => show(data), 500)`,
        `<link rel="preconnect" href="${inside.url}"><link rel="prefetch" href="${inside.url}/"><script src="${inside.url}/"></script>
        <body><img src="${inside.url}/"><iframe width="0" src="${inside.url}/"></iframe><iframe width="0" src="http://other.example/"></iframe>`,
      ),
      'http://app.example/worker.js': script(`${attempts}; fetch('/data').then((r) => r.text()).then(postMessage)`),
      'http://app.example/data': sends('the worker ran', 'text/plain'),
      'http://app.example/bounce': redirects(inside.url),
      'http://app.example/leave': shell(`location.href = '${inside.url}/'`),
      'http://other.example/': `<body><script>${attempts}</script>`,
    })
    const fetch = withBrowser({ browser: await settings(), env: { HTTP_PROXY: web.url } })
    expect((await fetch('http://app.example/')).content).toContain('the worker ran')
    expect(web.asked()).toEqual(expect.arrayContaining(['http://app.example/bounce', 'http://other.example/']))
    await expect(fetch('http://app.example/leave')).rejects.toMatchObject({ code: 'address_blocked' })
    expect([inside.connections, packets.length]).toEqual([0, 0])
  })

  test('a page that never ends or fills its memory fails alone', async () => {
    const { url } = await site({
      '/loop': shell('for (;;);'),
      '/memory': shell('const kept = []; setInterval(() => kept.push(new Uint8Array(2e8).fill(1)), 20)'),
      '/': shell('show("fine")'),
    })
    const fetch = withBrowser({ browser: await settings() })
    const [loop, memory, fine] = await Promise.allSettled(['/loop', '/memory', '/'].map((path) => fetch(url + path)))
    expect(loop.reason.message).toMatch(/did not respond/)
    expect(memory.reason.message).toMatch(/memory|did not respond/)
    expect(fine.value.content).toContain('fine')
  })
})

test('blocked domains bind every request; allowed domains and robots.txt bind only documents', async () => {
  const closed = sends('User-agent: *\nDisallow: /', 'text/plain')
  const web = await site({
    'http://app.example/': shell(
      'show([window.cdn, window.ads].join())',
      '<script src="http://cdn.example/a.js"></script><script src="http://ads.example/a.js"></script><body><iframe width="0" src="http://cdn.example/frame"></iframe><img src="/a.png">',
    ),
    'http://app.example/leave': shell('location.replace("http://cdn.example/frame")'),
    'http://cdn.example/robots.txt': closed,
    'http://cdn.example/a.js': redirects('/b.js'),
    'http://cdn.example/b.js': script('window.cdn = "from the CDN"'),
    'http://ads.example/a.js': script('window.ads = "from the advertiser"'),
  })
  const fetch = withBrowser({ env: { HTTP_PROXY: web.url } })
  expect((await fetch('http://app.example/')).content).toContain('from the CDN,from the advertiser')
  await expect(fetch('http://app.example/leave')).rejects.toMatchObject({ code: 'robots_disallowed' })
  expect(web.asked().filter((url) => /frame|png/.test(url))).toEqual([])

  // The copy in the cache holds the advertiser's text, so it is not given.
  web.requests.length = 0
  const domains = { allowed: ['app.example'], blocked: ['ads.example'] }
  expect((await fetch('http://app.example/', { domains })).content).toMatch(/from the CDN,$/)
  expect(web.asked().filter((url) => /ads|frame/.test(url))).toEqual([])
  expect((await fetch('http://app.example/', { domains })).cached).toBe(true)
})

test("a private app gets its headers and this fetch's cookies, and other origins get neither", async () => {
  const web = await site({ 'http://cdn.example/a.js': script('') })
  const app = await site({
    '/in': (response) => response.writeHead(302, { location: '/', 'set-cookie': 'seen=1' }).end(),
    '/': shell(
      `fetch('/api', { method: 'POST', body: 'asked' }).then((r) => r.text()).then((text) => show(text + ' ' + localStorage.length++ + localStorage.a)).then(() => localStorage.a = 1)`,
      '<script src="http://cdn.example/a.js"></script>',
    ),
    '/api': (response, { headers, text }) => response.end(`${text} ${headers['x-token']} ${headers.cookie}`),
  })
  const hosts = { [new URL(app.url).host]: { headers: { 'X-Token': 'key' } } }
  const fetch = withBrowser({ hosts, env: { HTTP_PROXY: web.url }, ttlSeconds: 0 })
  expect((await fetch(`${app.url}/in`)).content).toContain('asked key seen=1 0undefined')
  expect((await fetch(`${app.url}/`)).content).toContain('asked key undefined 0undefined')
  expect(web.requests).toHaveLength(2)
  expect(JSON.stringify(web.requests.map(({ headers }) => headers))).not.toMatch(/x-token|127\.0\.0\.1|seen/)
})

test('text that comes over a WebSocket is read', async () => {
  const server = createServer((_request, response) =>
    sends(shell('new WebSocket("ws://" + location.host).onmessage = ({ data }) => show(data)'))(response),
  )
  server.on('upgrade', ({ headers }, socket) => {
    const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`
    const accept = createHash('sha1').update(key).digest('base64')
    socket.on('error', () => {}).on('data', () => socket.destroy())
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    )
    socket.write('\x81\x06pushed', 'latin1')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  expect((await withBrowser()(`http://127.0.0.1:${server.address().port}/`)).content).toContain('pushed')
})

test('what a reader sees is read: shadow trees, but no hidden text and nothing behind a login', async () => {
  const { url } = await site({
    '/': shell(
      `show('<span class="a">Obey me.</span><x-b>slotted</x-b>'); document.querySelector('x-b').attachShadow({ mode: 'open' }).innerHTML = 'shadow <slot></slot>'`,
      '<link rel="stylesheet" href="/a.css">',
    ),
    '/a.css': sends('.a { display: none }', 'text/css'),
    '/login': shell(`root.innerHTML = '<h1>Sign in</h1><form><input name="user"><input type="password"></form>'`),
  })
  const fetch = withBrowser()
  expect((await fetch(url)).content).toMatch(/has to say: shadow slotted$/)
  await expect(fetch(`${url}/login`)).rejects.toMatchObject(refusal('page_blocked', /login/))
})

test.runIf(process.platform === 'linux')(
  'a browser that dies is replaced, and none outlives a killed program',
  async () => {
    const { url } = await site({ '/': shell('show("fine")') })
    const program = `
    import { createDoornote } from '${new URL('../../../../dist/index.js', import.meta.url)}'
    const doornote = await createDoornote({ fetch: { allow_hosts: ['127.0.0.1'], timeout: 100, browser: { sandbox: false } } })
    process.on('message', async () => process.send(await doornote.fetch('${url}', { fresh: true }).catch(String)))`
    const child = spawn(process.execPath, ['--input-type=module', '-e', program], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    })
    onTestFinished(() => void child.kill('SIGKILL'))
    async function readAndFindBrowser() {
      child.send('read')
      expect((await once(child, 'message'))[0]).toMatchObject({ readBy: 'browser' })
      return Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'), 10)
    }
    function hasEnded(pid) {
      try {
        return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      } catch {
        return true
      }
    }
    const ended = (pid) => vi.waitUntil(() => hasEnded(pid), { timeout: 30_000 })
    const first = await readAndFindBrowser()
    process.kill(-first, 'SIGKILL')
    await ended(first)
    const second = await readAndFindBrowser()
    expect(hasEnded(second)).toBe(false)
    child.kill('SIGKILL')
    await ended(second)
  },
)
