import { selectPassages, selectWith } from '../src/evidence/select-passages.ts'
import { unseenRankers } from '../training/passages/cross-validate.ts'
import { miniSearch, topOfEachPage } from './passages/baselines.ts'
import { type Case, openPack } from './passages/pack.ts'
import { printRecall } from './passages/recall.ts'
import { cpuOf, printTable } from './report.ts'

const pack = await openPack()

const rankerFor = unseenRankers(pack.cases)
printRecall(pack, {
  'Top of each page': topOfEachPage(pack),
  MiniSearch: miniSearch(pack),
  'Doornote, cross-validated': (each, maxCharacters) =>
    selectWith(rankerFor(each), each.query, each.documents, { maxCharacters }).map(({ text }) => text),
  'Doornote, on its training cases': ({ query, documents }, maxCharacters) =>
    selectPassages(query, documents, { maxCharacters }).map(({ text }) => text),
})

printRecall(
  { ...pack, cases: pack.across },
  {
    'Doornote, asked in Korean': ({ query, documents }, maxCharacters) =>
      selectPassages(query, documents, { maxCharacters }).map(({ text }) => text),
  },
)

type Input = Pick<Case, 'query' | 'documents'>

function timeOf(name: string, inputs: Input[], rounds: number): (string | number)[] {
  const run = () => {
    for (let round = 0; round < rounds; round++)
      for (const { query, documents } of inputs) selectPassages(query, documents, { maxTokens: 1500 })
  }
  run()
  const milliseconds = cpuOf(run) / rounds / inputs.length
  const characters =
    inputs.flatMap(({ documents }) => documents).reduce((sum, { text }) => sum + text.length, 0) / inputs.length
  return [name, Math.round(characters), milliseconds.toFixed(3), Math.round((1e6 * milliseconds) / characters)]
}

const rows = ['nq-pages', 'korquad'].flatMap((set) => {
  const cases = pack.cases.filter((each) => each.set === set).slice(0, 60)
  const snippets = cases.map(({ query, documents }) => {
    const all = documents.map(({ text }) => text.replace(/[\s|#]+/g, ' ')).join(' ')
    return {
      query,
      documents: Array.from({ length: 10 }, (_, at) => ({
        title: documents[0].title,
        text: all.slice(1000 * at + 3000, 1000 * at + 3200),
      })),
    }
  })
  const tenfold = cases
    .slice(0, 20)
    .map(({ query }, at) => ({ query, documents: cases.slice(at, at + 10).flatMap(({ documents }) => documents) }))
  const onePage = tenfold.map(({ query, documents }) => ({
    query,
    documents: [{ title: '', text: documents.map(({ text }) => text).join('\n\n') }],
  }))
  return [
    timeOf(`${set}: ten snippets`, snippets, 50),
    timeOf(`${set}: one case`, cases, 3),
    timeOf(`${set}: ten cases at once`, tenfold, 1),
    timeOf(`${set}: ten cases as one page`, onePage, 1),
  ]
})
rows.push(timeOf('nq-pages, asked in Korean: one case', pack.across, 3))
printTable(['Input, for 1,500 tokens', 'Characters', 'CPU ms', 'ns a character'], rows)
