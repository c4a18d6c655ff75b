import { expect, test } from 'vitest'
import { startDocuments } from '../../../test/kit/documents.ts'

const repeated = (text, count) => Array.from({ length: count }, (_, at) => `# ${at}\n\n${text}`).join('\n\n')

test("passages in the query's language do not take the candidates' places from those in another", async () => {
  const { index, search } = startDocuments({
    'd/a.md': repeated('Hotel.', 45),
    'd/b.md': repeated('Receipt.', 45),
    'd/c.md': repeated('호텔 객실', 300),
    'd/d.md': repeated('영수증 종이', 300),
    'd/e.md': '호텔 영수증',
    'd/f.md': repeated('우산', 300),
  })
  await index('d')
  expect((await search('hotel receipt'))[0].title).toBe('d/e.md')
})
