// maskPersonalData on the PII pack, and its CPU on texts that are built to be slow.
import { join } from 'node:path'
import { maskPersonalData } from '../src/privacy/mask-personal-data.ts'
import { importFromPacks, PACKS } from './citations/pack.ts'
import { cpuOf, printTable } from './report.ts'

type Shares = Record<string, { n: number; share: number }>

const { loadPii } = await importFromPacks('packs.mjs')
const { scorePii } = await importFromPacks('score-pii.mjs')
const cases: { id: string; query: string; origin: string; spans: unknown[] }[] = loadPii(join(PACKS, 'dev/pii'))

const { recall, changed, contextKept } = scorePii(
  cases,
  cases.map(({ id, query }) => ({ id, masked: maskPersonalData(query).text })),
)
const rowsOf = (label: string, shares: Shares) =>
  Object.entries(shares).map(([name, { n, share }]) => [`${label}: ${name}`, n, (100 * share).toFixed(2)])
printTable(
  ['', 'Cases', '%'],
  [
    ...rowsOf('Masked', { ...recall.kinds, all: recall.all }),
    ...rowsOf('Changed', { 'real text': changed.origins.real, 'look-alikes': changed.origins.generated }),
    ...rowsOf('Kept', { 'the words around a value': contextKept }),
  ],
)

const leastCpuOf = (texts: string[]) =>
  Math.min(...Array.from({ length: 5 }, () => cpuOf(() => texts.map((text) => maskPersonalData(text)))))

const groups = {
  'Real text': cases.filter(({ origin }) => origin === 'real'),
  'With a value': cases.filter(({ spans }) => spans.length > 0),
}
printTable(
  ['', 'CPU µs a query'],
  Object.entries(groups).map(([name, group]) => [
    name,
    ((1000 * leastCpuOf(group.map(({ query }) => query))) / group.length).toFixed(1),
  ]),
)

const UNITS = [
  '1',
  '1 ',
  '1-',
  '1234567 ',
  'a',
  'a.',
  'a@',
  'a@a.',
  'aB3',
  'key=',
  'pw ',
  'pw a1!bcdef ',
  'key%2B',
  'eyJ-',
  'x://a:',
  'GB12 ',
  '１',
  ' ',
  '(',
]
printTable(
  ['Repeated', 'CPU ms, 10,000 characters', '100,000'],
  UNITS.map((unit) => [
    `\`${unit}\``,
    ...[10_000, 100_000].map((size) => leastCpuOf([`${''.padEnd(size, unit)} a@ 1234567`]).toFixed(1)),
  ]),
)
