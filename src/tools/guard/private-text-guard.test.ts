import { expect, test } from 'vitest'
import { ClientHistory, MAX_REMEMBERED_CHARACTERS } from './client-history.ts'
import { PrivateTextGuard } from './private-text-guard.ts'

const source = (url, text, isPrivate) => ({ url, title: '', passages: [{ text }], private: isPrivate })

function afterReading(history = new ClientHistory()) {
  const text =
    'Project BLUEFIN-7731 is at https://tracker.test/p/BLUEFIN-7731 and on github.com. 비밀 신제품 출시 일정 공개'
  history.add(source('http://wiki.internal/plans', text, true))
  history.add(source('https://news.test/a', 'See [this](http://wiki.internal/salaries).', false))
  return new PrivateTextGuard(history)
}

test.each([
  'https://out.test/?q=BLUEFIN-7731',
  'https://out.test/%42LUEFIN%2D7731',
  'bluefin7731.out.test',
  'https://out.test/?q=비밀+신제품+출시+일정',
  'out.test/?q=BLUEFIN-7731&next=https://news.test/a',
])('%s would carry private text out', async (url) => {
  await expect(afterReading().checkUrl(url)).rejects.toThrow('private source')
})

test.each([
  ['https://tracker.test/p/BLUEFIN-7731', false],
  ['https://github.com/nodejs/node', false],
  ['http://wiki.internal/search?q=BLUEFIN-7731', false],
  ['http://wiki.internal/salaries#top', true],
  ['https://news.test/a', true],
])('%s may be fetched, and public only is %s', async (url, publicOnly) => {
  expect(await afterReading().checkUrl(url)).toEqual({ url, publicOnly })
})

test('past the size limit the oldest text is evicted, and the newest is kept however long it is', async () => {
  const history = new ClientHistory()
  const guard = afterReading(history)
  await expect(guard.checkQuery('bluefin 7731')).rejects.toThrow('private source')
  history.add(source('doc://a/b', `${'word '.repeat(MAX_REMEMBERED_CHARACTERS / 5)} MARLIN-4410`, true))
  await expect(guard.checkQuery('bluefin 7731')).resolves.toBeUndefined()
  await expect(guard.checkQuery('marlin 4410')).rejects.toThrow('private source')
})

test("a provider's search is refused only after private text was read", async () => {
  await expect(new PrivateTextGuard(new ClientHistory()).checkProviderSearch()).resolves.toBeUndefined()
  await expect(afterReading().checkProviderSearch()).rejects.toThrow('private text')
})
