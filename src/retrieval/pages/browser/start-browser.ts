import { readFile } from 'node:fs/promises'
import { type Browser, chromium } from 'playwright-core'
import { messageOf } from '../../../core/error.ts'
import type { Environment } from '../../../runtime/proxies.ts'
import { type BrowserSettings, findBrowser } from './find-browser.ts'
import { MAX_HEAP_MB, MAX_PROCESS_MB } from './limits.ts'

const START_TIMEOUT_MS = 60_000
const MEMORY_CHECK_MS = 250
const HEAP_FLAG = `--js-flags=--max-old-space-size=${MAX_HEAP_MB}`
/** The browser needs no network of its own: we make its requests. */
const FLAGS = [
  HEAP_FLAG,
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy',
  '--blink-settings=imagesEnabled=false',
  '--disable-gpu',
]
/** What a browser needs to start. The rest of the environment holds API keys. */
const NEEDED_VARIABLES =
  /^(?:PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|TE?MP|XDG_\w+|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX|SYSTEM(?:ROOT|DRIVE)|WINDIR|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM(?:FILES.*|DATA))$/i

/** Starts the machine's browser, or connects to a remote one. An error says what to do. */
export async function startBrowser(settings: BrowserSettings, env: Environment): Promise<Browser> {
  if (settings.endpoint) return connect(settings.endpoint)
  const { executable, sandbox = true } = settings
  const executablePath = findBrowser(executable, { ...process.env, ...env })
  if (!executablePath) {
    throw new Error(
      executable
        ? `fetch.browser.executable is ${executable}, which does not exist.`
        : 'No Chrome, Chromium or Edge was found. Install one, or set fetch.browser.executable.',
    )
  }
  const wayOut = 'set "fetch: { browser: { sandbox: false } }" where a container isolates it'
  if (sandbox && process.getuid?.() === 0) {
    throw new Error(`The browser's sandbox does not work as root. Run Doornote as another user, or ${wayOut}.`)
  }
  try {
    // It is driven through a pipe, and exits when that closes, so it cannot outlive even a process that is killed.
    const browser = await chromium.launch({
      executablePath,
      args: FLAGS,
      chromiumSandbox: sandbox,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => NEEDED_VARIABLES.test(name))),
      timeout: START_TIMEOUT_MS,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    if (process.platform === 'linux') await limitMemory(browser)
    return browser
  } catch (error) {
    if (sandbox && /sandboxing failed|no usable sandbox|namespace/i.test(messageOf(error))) {
      throw new Error(`The browser's sandbox could not start. Allow user namespaces, or ${wayOut}.`)
    }
    throw new Error(`${executablePath} did not start: ${firstLine(error)}.`)
  }
}

async function connect(endpoint: string): Promise<Browser> {
  try {
    return await chromium.connectOverCDP(endpoint, { timeout: START_TIMEOUT_MS })
  } catch (error) {
    // The address often holds a token, and the library's message repeats it.
    const cause = /\bE[A-Z_]{4,}\b|Timeout|\b[45]\d\d [A-Z][a-z]+/.exec(messageOf(error))?.[0] ?? 'no CDP reply'
    throw new Error(`The browser at fetch.browser.endpoint could not be reached (${cause}).`)
  }
}

export const firstLine = (error: unknown) => messageOf(error).replace(/^[\w.]+: |\.?\n[\s\S]*|\.$/g, '')

/** Kills a page's process once it is too large. A page in a busy loop answers no question about its memory. */
async function limitMemory(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession()
  async function check() {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo')
    for (const { id } of processInfo.filter(({ type }) => type === 'renderer')) {
      const kilobytes = Number(/^RssAnon:\s*(\d+)/m.exec(await readFile(`/proc/${id}/status`, 'utf8'))?.[1])
      // A browser in a container numbers its processes differently, so the flag must show that this one is ours.
      const isOurs = async () => (await readFile(`/proc/${id}/cmdline`, 'utf8')).includes(HEAP_FLAG)
      if (kilobytes > MAX_PROCESS_MB * 1024 && (await isOurs())) process.kill(id, 'SIGKILL')
    }
  }
  // A process may end at any point of a check.
  const timer = setInterval(() => check().catch(() => {}), MEMORY_CHECK_MS).unref()
  browser.on('disconnected', () => clearInterval(timer))
}
