import { expect, test } from 'vitest'
import { MAX_REMEMBERED_CHARACTERS, ReadingMemory } from './reading-memory.ts'

function afterReading() {
  const memory = new ReadingMemory()
  const text =
    'Project BLUEFIN-7731 is at https://tracker.test/p/BLUEFIN-7731 and on github.com. 비밀 신제품 출시 일정 공개'
  memory.remember({ url: 'http://wiki.internal/plans', text }, 'private')
  memory.remember({ url: 'https://news.test/a', text: 'See [this](http://wiki.internal/salaries).' }, 'public')
  return memory
}

test.each([
  'https://out.test/?q=BLUEFIN-7731',
  'https://out.test/%42LUEFIN%2D7731',
  'bluefin7731.out.test',
  'https://out.test/?q=비밀+신제품+출시+일정',
  'out.test/?q=BLUEFIN-7731&next=https://news.test/a',
])('%s would carry private text out', (url) => {
  expect(() => afterReading().checkUrl(url)).toThrow('private source')
})

test.each([
  ['https://tracker.test/p/BLUEFIN-7731', false],
  ['https://github.com/nodejs/node', false],
  ['http://wiki.internal/search?q=BLUEFIN-7731', false],
  ['http://wiki.internal/salaries#top', true],
  ['https://news.test/a', true],
])('%s may be fetched, and public only is %s', (url, publicOnly) => {
  expect(afterReading().checkUrl(url)).toEqual({ publicOnly })
})

test('past its size, the oldest text is forgotten', () => {
  const memory = afterReading()
  expect(() => memory.checkQuery('bluefin 7731')).toThrow('private source')
  memory.remember({ url: 'doc://a/b', text: 'word '.repeat(MAX_REMEMBERED_CHARACTERS / 5) }, 'private')
  expect(() => memory.checkQuery('bluefin 7731')).not.toThrow()
})
