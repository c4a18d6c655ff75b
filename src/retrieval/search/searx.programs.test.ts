import { expect, test } from 'vitest'
import { startSearcher } from '../../../test/kit/searcher.ts'
import { startSearx } from '../../../test/kit/searx.ts'

test('a real searx gives results, takes no commands from a query, and cannot hide a failure', async () => {
  const searx = await startSearx((query) => {
    if (query === 'broken') return 500
    return query === 'nothing'
      ? []
      : [{ url: 'https://weather.test/seoul', title: '서울 날씨', text: '맑음, 3°C & 바람' }]
  })
  const { search, failure } = startSearcher([{ type: 'searxng', base_url: searx.url }])

  expect((await search('서울 날씨')).results).toEqual([
    { url: 'https://weather.test/seoul', title: '서울 날씨', snippet: '맑음, 3°C & 바람' },
  ])
  await search(':fr <3 cats !st ?st')
  await search('!!g cats !!')
  await search('C++ & Q#, 100% mail kim@corp.co.kr')
  expect(searx.queries).toEqual(['서울 날씨', 'fr 3 cats st st', 'g cats "!!"', 'C++ & Q#, 100% mail [email]'])

  expect((await search('nothing')).results).toEqual([])
  expect((await failure('broken')).message).toContain('stub: HTTP error')
})
