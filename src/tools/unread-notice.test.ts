import { expect, test } from 'vitest'
import { startDocuments } from '../../test/kit/documents.ts'
import { startGateway } from '../../test/kit/gateway.ts'
import { xlsxOf } from '../../test/kit/office-files.ts'

test('a search gives a row with its header, and tells the user and the model what its file leaves out', async () => {
  const rows = [
    ['Team', 'Share'],
    ['Walrus', { value: 0.153, format: '0.0%' }],
  ]
  const documents = startDocuments({
    'a.xlsx': xlsxOf([
      { name: 'Q1', rows },
      { name: 'Old', rows, state: 'hidden' },
    ]),
  })
  await documents.index('a.xlsx')
  const { send } = await startGateway({ dataDir: documents.dataDir })
  const collections = ['hr']
  expect((await send('/v1/search', { query: 'walrus', collections })).json.results).toMatchObject([
    { title: 'a.xlsx, sheet Q1, row 2', snippet: 'Team: Walrus | Share: 15.3%', unread: ['the hidden sheet "Old"'] },
  ])
  const calls = [{ id: '1', function: { name: 'search_documents', arguments: '{"query": "walrus"}' } }]
  const { json } = await send('/v1/tools/run', { collections, calls })
  expect(JSON.stringify(json.steps)).toContain('The file of source 1 is partly read. Not read: the hidden sheet')
})
