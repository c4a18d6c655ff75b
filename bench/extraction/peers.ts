import { execFileSync } from 'node:child_process'
import { cpSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { fromNpm, fromPyPi, installed, run } from '../../test/kit/install.ts'

export interface Page {
  url: string
  html: string
}

/** Reads pages, and tells how many milliseconds of CPU that took. A page that throws counts as empty. */
export type Peer = (pages: Page[]) => Promise<{ outputs: string[]; milliseconds: number }>

const NODE_PEERS = {
  '@mozilla/readability': '0.6.0',
  defuddle: '0.19.13',
  linkedom: '0.18.15',
  turndown: '7.2.5',
  'turndown-plugin-gfm': '1.0.2',
}

/** The peers by name and version. They are installed on first use. */
export const loadPeers = async (): Promise<Record<string, Peer>> => ({
  ...(await nodePeers()),
  ...pythonPeer(),
  ...rustPeer(),
})

async function nodePeers(): Promise<Record<string, Peer>> {
  const folder = fromNpm('extraction-peers', { dependencies: NODE_PEERS }, '--ignore-scripts')
  const require = createRequire(join(folder, 'package.json'))
  const { parseHTML } = require('linkedom')
  const { Readability } = require('@mozilla/readability')
  const Turndown = require('turndown')
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' }).use(
    require('turndown-plugin-gfm').gfm,
  )
  // `defuddle/node` can only be imported, and only from beside its package.
  const entry = join(folder, 'defuddle.mjs')
  writeFileSync(entry, "export { Defuddle } from 'defuddle/node'\n")
  const { Defuddle } = await import(pathToFileURL(entry).href)
  return {
    [`Readability ${NODE_PEERS['@mozilla/readability']}`]: inProcess(async ({ html }) =>
      turndown.turndown(new Readability(parseHTML(html).document).parse().content),
    ),
    // Without `useAsync: false` Defuddle would call the APIs of some sites.
    [`Defuddle ${NODE_PEERS.defuddle}`]: inProcess(
      async ({ html, url }) =>
        (await Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false })).content,
    ),
  }
}

function inProcess(read: (page: Page) => Promise<string>): Peer {
  return async (pages) => {
    const before = process.cpuUsage()
    const outputs: string[] = []
    for (const page of pages) outputs.push(await read(page).catch(() => ''))
    const { user, system } = process.cpuUsage(before)
    return { outputs, milliseconds: (user + system) / 1000 }
  }
}

/** A program that reads the pages as JSON on its standard input, and prints what a peer gives. */
function inProgram(program: string, ...args: string[]): Peer {
  return async (pages) => {
    const input = JSON.stringify(pages.map(({ url, html }) => ({ url, html: html.toWellFormed() })))
    return JSON.parse(execFileSync(program, args, { maxBuffer: 2 ** 28, encoding: 'utf8', input }))
  }
}

function pythonPeer(): Record<string, Peer> {
  const python = join(fromPyPi('trafilatura', 'trafilatura==2.4.0', 'lxml_html_clean'), 'bin/python')
  return { 'trafilatura 2.4.0': inProgram(python, join(import.meta.dirname, 'run_trafilatura.py')) }
}

/** It is built from its crate, which needs Rust. */
export function rustPeer(): Record<string, Peer> {
  const built = installed('rs-trafilatura', (folder) => {
    cpSync(join(import.meta.dirname, 'rs-trafilatura'), folder, { recursive: true })
    run('cargo', 'build', '--release', '--quiet', '--manifest-path', join(folder, 'Cargo.toml'))
  })
  return { 'rs-trafilatura 0.2.2': inProgram(join(built, 'target/release/run-rs-trafilatura')) }
}
