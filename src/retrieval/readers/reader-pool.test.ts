import { expect, test } from 'vitest'
import { FETCH_READER_LIMITS } from '../pages/url-loader.ts'
import { createReaderPool } from './reader-pool.ts'

const { bytes, tags, nodes, characters } = FETCH_READER_LIMITS.inline.html
const ARTICLE = '<article><p>The ferry leaves the harbour at nine, and it is back before the tide turns.</p></article>'

/** A closed pool starts no process, so it reads only what fits this thread. */
async function readInline(html) {
  const pool = createReaderPool({ ...FETCH_READER_LIMITS, seconds: 30 })
  await pool.close()
  return pool.read({ kind: 'html', url: 'https://example.com/', bytes: Buffer.from(html) }, undefined)
}

test('a page that is large only by its scripts needs no process', async () => {
  const { sections } = await readInline(`<script>${'x'.repeat(bytes / 2)}</script>${ARTICLE}`)
  expect(sections[0].text).toMatch(/^The ferry leaves/)
})

test.each([
  ['bytes', `<script>${'x'.repeat(bytes)}</script>`],
  ['tags', `<svg>${'<g>'.repeat(tags)}</svg>`],
  ['nodes', '<br>'.repeat(nodes)],
  ['characters', `<p>${'x'.repeat(characters)}</p>`],
])('a page with too many %s goes to a process', async (_, excess) => {
  await expect(readInline(excess + ARTICLE)).rejects.toThrow('The process pool is closed.')
})
