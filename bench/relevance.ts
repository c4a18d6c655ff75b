// A fetch with a query: whether the answer is kept, how much is given, and whether an unrelated page is said to be so.
import { findRelevant } from '../src/evidence/find-relevant.ts'
import { selectPassages } from '../src/evidence/select-passages.ts'
import { DEFAULT_PASSAGES_LENGTH } from '../src/tools/page-view.ts'
import { type Case, openPack } from './passages/pack.ts'
import { median, percent, printTable } from './report.ts'

const pack = await openPack()
const cases = [...pack.cases, ...pack.across.map((each) => ({ ...each, set: `${each.set}, asked in Korean` }))]
const limits = { maxCharacters: DEFAULT_PASSAGES_LENGTH }
const pageOf = (each: Case) => each.documents[each.goldDocument]
const shareOf = (flags: boolean[]) => percent(flags.filter(Boolean).length / flags.length)
const lengthOf = (passages: { text: string }[]) => passages.reduce((sum, { text }) => sum + text.length, 0)

function holdsAnswer({ gold }: Case, passages: { start: number; end: number }[]): boolean {
  const covered = ([from, to]: [number, number]) =>
    passages.reduce((sum, { start, end }) => sum + Math.max(0, Math.min(to, end) - Math.max(from, start)), 0)
  return gold.some(({ spans, need }) => spans.reduce((sum, span) => sum + covered(span), 0) >= need)
}

const rows = [...new Set(cases.map(({ lang, set }) => `${lang}/${set}`))].sort().map((name) => {
  const own = cases.filter(({ lang, set }) => `${lang}/${set}` === name)
  const filled = own.map((each) => selectPassages(each.query, [pageOf(each)], limits))
  const found = own.map((each) => findRelevant(each.query, pageOf(each), limits))
  const given = found.map((each) => ('passages' in each ? each.passages : []))
  const unrelated = own.map((each, at) =>
    findRelevant(each.query, pageOf(own[(at + (own.length >> 1)) % own.length]), limits),
  )
  return [
    name,
    own.length,
    ...[filled, given].map((results) => shareOf(own.map((each, at) => holdsAnswer(each, results[at])))),
    ...[filled, given].map((results) => median(results.map(lengthOf))),
    ...[found, unrelated].map((results) => shareOf(results.map(({ type }) => type === 'none'))),
  ]
})
const header = ['Answer kept, full budget, %', 'Answer kept, %', 'Characters, full budget', 'Characters']
printTable(['Set', 'Cases', ...header, '"Nothing" on its page, %', '"Nothing" on another, %'], rows)
