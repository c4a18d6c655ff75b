import { execFile } from 'node:child_process'
import { chmodSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { CLI, serveCli } from './kit/cli.ts'
import { ollamaModel } from './kit/ollama-model.ts'
import { scratch } from './kit/scratch.ts'
import { article, searchEngine, site } from './kit/web.ts'

const TUTORIALS = [
  {
    page: 'docs/tutorial.md',
    title: 'Harbour tides',
    tide: 'High tide is at 06:42',
    leave: 'Staff get 15 days of paid leave each year',
  },
  {
    page: 'docs/tutorial.ko.md',
    title: '부산 물때표',
    tide: '만조는 06:42입니다',
    leave: '직원의 연차는 매년 15일입니다',
  },
]

/** Searches the collection if it is offered one, or else the web, and answers from the result. */
const script =
  ({ tide, leave }) =>
  ({ tools, results }) => {
    const [name, fact] = tools.includes('search_documents') ? ['search_documents', leave] : ['web_search', tide]
    return results.length === 0 ? { calls: [{ name, arguments: { query: fact } }] } : { text: `${fact} [1].` }
  }

/** Each `yaml` block is saved as the config, each `sh` block is run, and each `text` block must be in the output. */
test.each(TUTORIALS)('$page works from the first step to the last', { timeout: 180_000 }, async (tutorial) => {
  const { page, title, tide, leave } = tutorial
  const web = await site({ '/tides': article(title, `${tide}.`) })
  const engine = await searchEngine([{ url: `${web.url}/tides`, title, content: `${tide}.` }])
  const model = await ollamaModel()(script(tutorial))
  const cwd = scratch()
  const bin = scratch({ doornote: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` })
  chmodSync(join(bin, 'doornote'), 0o755)
  const env = {
    PATH: [bin, process.env.PATH].join(delimiter),
    DOORNOTE_DATA_DIR: scratch(),
    DOORNOTE_ALLOW_HOSTS: web.host,
    OLLAMA_BASE_URL: model.url,
    // In the first step, this engine takes the place of the keyless services.
    DOORNOTE_KEYLESS: 'off',
    SEARXNG_URL: engine.url,
  }

  const [install, ...steps] = marked.lexer(readFileSync(page, 'utf8')).filter(({ type }) => type === 'code')
  expect(install.text).toBe('npm install --ignore-scripts\nnpm link')
  let gateway
  let output
  for (const { lang, text } of steps) {
    const local = text.replaceAll('http://localhost:8080', engine.url).replaceAll('http://localhost:4000', gateway?.url)
    expect(local, 'a step may name only those two addresses').not.toMatch(/https?:\/\/(?!127\.0\.0\.1:)/)
    if (lang === 'yaml') writeFileSync(join(cwd, 'doornote.yaml'), local)
    else if (lang === 'text') expect(output).toContain(text)
    else if (text === 'doornote serve') gateway = await serveCli([], { env, cwd })
    else output = (await promisify(execFile)('sh', ['-ec', local], { env, cwd })).stdout
    if (text.startsWith('export DOORNOTE_CONFIG=')) env.DOORNOTE_CONFIG = join(cwd, 'doornote.yaml')
  }

  const { content } = JSON.parse(output).choices[0].message
  expect(content).toContain(leave)
  expect(content).toContain('](doc://hr/handbook/leave.md#')
  const body = JSON.stringify({ model: 'qwen', messages: [{ role: 'user', content: 'When is high tide?' }] })
  const headers = { authorization: 'Bearer any-text' }
  const reply = await fetch(`${gateway.url}/v1/chat/completions`, { method: 'POST', headers, body })
  expect((await reply.json()).choices[0].message.content).toContain(`](${web.url}/tides)`)
})
