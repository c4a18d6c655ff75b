import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { packageFile } from '../../src/platform/package-files.ts'

export interface Page {
  url: string
  html: string
}

/** Reads pages, and tells how many milliseconds of CPU that took. A page that throws counts as empty. */
export type Peer = (pages: Page[]) => Promise<{ outputs: string[]; milliseconds: number }>

export const CACHE = packageFile('.cache/extraction')
const NODE_PEERS = {
  '@mozilla/readability': '0.6.0',
  defuddle: '0.19.13',
  linkedom: '0.18.15',
  turndown: '7.2.5',
  'turndown-plugin-gfm': '1.0.2',
}

export function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/** Installs the peers on first use. One that cannot be installed is reported and left out. */
export async function loadPeers(): Promise<Record<string, Peer>> {
  mkdirSync(CACHE, { recursive: true })
  const peers: Record<string, Peer> = {}
  for (const load of [nodePeers, pythonPeer]) {
    try {
      Object.assign(peers, await load())
    } catch (error) {
      console.log(`A peer could not be installed, and is left out: ${String(error).split('\n')[0]}\n`)
    }
  }
  return peers
}

function once(name: string, install: () => void): void {
  if (existsSync(join(CACHE, name))) return
  install()
  writeFileSync(join(CACHE, name), '')
}

const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: CACHE, stdio: 'pipe' })

async function nodePeers(): Promise<Record<string, Peer>> {
  once('node-installed', () => {
    writeFileSync(join(CACHE, 'package.json'), JSON.stringify({ private: true, dependencies: NODE_PEERS }))
    writeFileSync(join(CACHE, 'defuddle.mjs'), "export { Defuddle } from 'defuddle/node'\n")
    run('npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund')
  })
  const require = createRequire(join(CACHE, 'package.json'))
  const { parseHTML } = require('linkedom')
  const { Readability } = require('@mozilla/readability')
  const Turndown = require('turndown')
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' }).use(
    require('turndown-plugin-gfm').gfm,
  )
  const { Defuddle } = await import(pathToFileURL(join(CACHE, 'defuddle.mjs')).href)
  return {
    Readability: inProcess(async ({ html }) =>
      turndown.turndown(new Readability(parseHTML(html).document).parse().content),
    ),
    // Without `useAsync: false` Defuddle would call the APIs of some sites.
    Defuddle: inProcess(
      async ({ html, url }) =>
        (await Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false })).content,
    ),
  }
}

function inProcess(read: (page: Page) => Promise<string>): Peer {
  return async (pages) => {
    const start = cpuMilliseconds()
    const outputs: string[] = []
    for (const page of pages) outputs.push(await read(page).catch(() => ''))
    return { outputs, milliseconds: cpuMilliseconds() - start }
  }
}

async function pythonPeer(): Promise<Record<string, Peer>> {
  const python = join(CACHE, 'venv/bin/python')
  once('python-installed', () => {
    run('python3', '-m', 'venv', 'venv')
    run(python, '-m', 'pip', 'install', 'trafilatura==2.0.0', 'lxml_html_clean')
  })
  const script = join(import.meta.dirname, 'run_trafilatura.py')
  const options = { maxBuffer: 2 ** 28, encoding: 'utf8' } as const
  return {
    trafilatura: async (pages) =>
      JSON.parse(execFileSync(python, [script], { ...options, input: JSON.stringify(pages) })),
  }
}
