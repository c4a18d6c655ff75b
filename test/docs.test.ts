import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { loadConfig } from '../src/config/load-config.ts'
import { KEY, runGateway } from './kit/gateway.ts'
import { configFile, standIns } from './kit/library.ts'
import { scratch } from './kit/scratch.ts'
import { article, site } from './kit/web.ts'

const PAGES = [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
)

function tokensOf(page, ...types) {
  const found = []
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token)
  })
  return found
}

const blocks = (pattern) =>
  PAGES.flatMap((page) =>
    tokensOf(page, 'code')
      .filter(({ lang }) => pattern.test(lang))
      .map(({ lang, text }, index) => ({ name: `${page}, ${lang} block ${index + 1}`, lang, text })),
  )

const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-')

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const dead = tokensOf(page, 'link', 'image').filter(({ href }) => {
    if (/^https?:/.test(href)) return false
    const [path, anchor] = href.split('#')
    const target = path ? join(dirname(page), path) : page
    return !existsSync(target) || (anchor && !tokensOf(target, 'heading').map(anchorOf).includes(anchor))
  })
  expect(dead.map(({ href }) => href)).toEqual([])
})

test('the README lists every page', () => {
  const linked = tokensOf('README.md', 'link').map(({ href }) => href)
  expect(PAGES.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([])
})

test.each(blocks(/^yaml$/))('$name is a config that loads without a warning', async ({ text }) => {
  const names = [...text.matchAll(/(?:\$\{|os\.environ\/)(\w+)/g)].map(([, name]) => name)
  const made = (name) => (/URL|BASE/.test(name) ? 'http://127.0.0.1:9' : `a-made-up-value-for-${name}`)
  const env = Object.fromEntries(names.map((name) => [name, made(name)]))
  const { warnings } = await loadConfig(join(scratch({ 'config.yaml': text }), 'config.yaml'), env)
  expect(warnings).toEqual([])
})

test.each(blocks(/ run$/))('$name runs', async ({ lang, text }) => {
  const page = article('Tides', 'High tide at the harbour is at 06:42 today.')
  const web = await site(new Proxy({}, { get: (_, path) => (path === '/robots.txt' ? undefined : page) }))
  const results = [{ url: `${web.url}/tides`, title: 'Tides', content: 'High tide at the harbour is at 06:42 today.' }]
  const { config, model, engine } = await standIns({ results, site: web })
  config.models = { qwen: model.settings, 'ollama/qwen3': model.settings }
  const { url, logs } = await runGateway(config)
  const env = {
    PATH: process.env.PATH,
    DOORNOTE_API_KEY: KEY,
    DOORNOTE_DATA_DIR: scratch(),
    DOORNOTE_CONFIG: configFile(config),
  }
  const local = text.replaceAll('http://localhost:4000', url).replaceAll('https://example.com', web.url)
  expect(local, 'an example may name only those two addresses').not.toMatch(/https?:\/\/(?!127\.0\.0\.1:)/)
  const [program, ...flags] = lang === 'sh run' ? ['sh', '-ec'] : [process.execPath, '--input-type=module', '-e']
  await promisify(execFile)(program, [...flags, local], { env })
  expect(logs.filter(({ status, error }) => status >= 400 || error)).toEqual([])
  expect(logs.length + engine.queries.length + web.requests.length).toBeGreaterThan(0)
})

test('the source files that the architecture page names exist', () => {
  const named = tokensOf('docs/architecture.md', 'codespan').filter(({ text }) => /\/.*\.ts$/.test(text))
  expect(named.length).toBeGreaterThan(15)
  expect(named.map(({ text }) => text).filter((path) => !existsSync(path) && !existsSync(`src/${path}`))).toEqual([])
})
