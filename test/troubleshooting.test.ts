import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked } from 'marked'
import { expect, test } from 'vitest'

const SOURCE_LINES = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'))
  .flatMap((path) => readFileSync(join('src', path), 'utf8').split('\n'))
  .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line))

/** `…` in a message stands for one `${value}` of a template. */
function isInSource(message) {
  const parts = message.split('…').map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'))
  const pattern = new RegExp(parts.join('\\$\\{.+?\\}'))
  return SOURCE_LINES.some((line) => pattern.test(line))
}

test('each message on the troubleshooting page is one that the source gives', () => {
  const messages = marked
    .lexer(readFileSync('docs/troubleshooting.md', 'utf8'))
    .filter(({ type }) => type === 'table')
    .flatMap(({ rows }) => rows.flatMap(([message]) => message.text.match(/(?<=^`|, `)[^`]+/g)))
  expect(messages.length).toBeGreaterThan(40)
  expect(messages.filter((message) => !isInSource(message))).toEqual([])
  expect(isInSource('Cannot listen on socket … of')).toBe(false)
})
