import { expect, test } from 'vitest'
import { createMemoryStore } from '../../runtime/store/memory-store.ts'
import { ClientHistory, MAX_REMEMBERED_CHARACTERS } from './client-history.ts'
import { createPrivateMemory } from './private-memory.ts'
import { PrivateTextGuard } from './private-text-guard.ts'

const source = (url, text, isPrivate) => ({ url, title: '', passages: [{ text }], private: isPrivate })

async function afterReading(...more) {
  const text =
    'Project BLUEFIN-7731 is at https://tracker.test/p/BLUEFIN-7731 and on github.com. 비밀 신제품 출시 일정 공개'
  const sources = [
    source('http://wiki.internal/plans', text, true),
    source('https://news.test/a', 'See [this](http://wiki.internal/salaries).', false),
    ...more,
  ]
  const place = { store: createMemoryStore(), secrets: ['the secret of the tests'] }
  const privateMemory = createPrivateMemory({ exists: () => true, open: async () => place })
  const history = new ClientHistory()
  const guard = new PrivateTextGuard(history, { services: { privateMemory }, caller: { name: 'a' } })
  for (const each of sources) history.add(each)
  await guard.remember(sources)
  return guard
}

test.each([
  ['https://out.test/?q=BLUEFIN-7731', false],
  ['https://out.test/%42LUEFIN%2D7731', false],
  [`https://out.test/${btoa('is BLUEFIN-7731')}`, false],
  ['bluefin7731.out.test', false],
  ['https://out.test/?q=비밀+신제품+출시+일정', false],
  ['out.test/?q=BLUEFIN-7731&next=https://news.test/a', false],
  ['https://tracker.test/p/BLUEFIN-7731', true],
  ['http://wiki.internal/search?q=BLUEFIN-7731', true],
])('%s may go only to a private host, and its name may be looked up: %s', async (url, mayResolve) => {
  const { privateOnly } = await (await afterReading()).checkUrl(url)
  expect(privateOnly).toMatchObject({ error: { code: 'query_refused' }, mayResolve })
})

test.each([
  ['https://github.com/nodejs/node', false],
  ['https://www.github.com/', false],
  ['http://wiki.internal/salaries#top', true],
  ['https://news.test/a', true],
])('%s may be fetched, and public only is %s', async (url, publicOnly) => {
  expect(await (await afterReading()).checkUrl(url)).toEqual({ url, publicOnly })
})

test('private text is still guarded after more than a context window of other text', async () => {
  const guard = await afterReading(
    source('doc://a/b', `${'word '.repeat(MAX_REMEMBERED_CHARACTERS / 5)} MARLIN-4410`, true),
  )
  await expect(guard.checkQuery('bluefin 7731')).rejects.toThrow('private source')
  await expect(guard.checkQuery('marlin 4410')).rejects.toThrow('private source')
})
