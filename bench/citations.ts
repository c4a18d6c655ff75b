// findSupport beside word overlap on the citation pack, and the CPU that the streaming citer takes.
import type { Source } from '../src/core/source.ts'
import { createCiter } from '../src/evidence/citer.ts'
import { findSupport } from '../src/evidence/find-support.ts'
import { splitSentences } from '../src/evidence/sentences.ts'
import { fitModel } from '../training/citations/fit-model.ts'
import { type CitationCase, importFromPacks, loadCitationCases } from './citations/pack.ts'
import { cpuOf, percent, printTable } from './report.ts'

type Finder = (given: CitationCase) => { source: number; text?: string } | undefined

const cases = await loadCitationCases()
const { scoreCitations } = await importFromPacks('score-citations.mjs')

/** The thresholds that the pack's README gives for its baseline. */
const OVERLAP_THRESHOLD = { en: 0.45, ko: 0.31 }
const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))

const wordOverlap: Finder = ({ sentence, sources, lang }) => {
  const words = [...wordsOf(sentence)]
  const shares = sources.map(({ text }) => {
    const held = wordsOf(text)
    return words.filter((word) => held.has(word)).length / words.length
  })
  const best = Math.max(...shares)
  return best >= OVERLAP_THRESHOLD[lang] ? { source: shares.indexOf(best) } : undefined
}

const finders: Record<string, Finder> = {
  'Word overlap': wordOverlap,
  findSupport: ({ sentence, sources }) => findSupport(sentence, sources)[0],
  'findSupport, strict': ({ sentence, sources }) => findSupport(sentence, sources, { strict: true })[0],
}

const figuresOf = ({ precision, recall, f1 }: Record<string, number>) =>
  [precision, recall, f1].map(percent).join(' / ')

function rowOf([name, find]: [string, Finder]): string[] {
  const predictions = cases.map((given) => {
    const found = find(given)
    return { id: given.id, source: found?.source ?? null, passage: found?.text }
  })
  const { languages, all } = scoreCitations(cases, predictions)
  const figures = [languages.en, languages.ko].map(figuresOf)
  const passage = all.passageAccuracy ? percent(all.passageAccuracy) : '-'
  const milliseconds = cpuOf(() => cases.forEach(find)) / cases.length
  return [
    name,
    ...figures,
    percent(all.citedWhenUnsupported),
    percent(all.citedWhenSourceRemoved),
    passage,
    milliseconds.toFixed(2),
  ]
}

const fits = ['en', 'ko'].map((language) => fitModel(cases.filter(({ lang }) => lang === language)))
printTable(
  ['Cross-validated', 'en P / R / F1', 'ko P / R / F1'],
  [
    ['findSupport', ...fits.map(({ usual }) => figuresOf(usual))],
    ['findSupport, strict', ...fits.map(({ strict }) => figuresOf(strict))],
  ],
)
printTable(
  [
    'On the training cases',
    'en P / R / F1',
    'ko P / R / F1',
    'Cites when unsupported',
    'Cites when source removed',
    'Passage right',
    'CPU ms',
  ],
  Object.entries(finders).map(rowOf),
)

/** Ten sources of this size, and an answer of that size made of the pack's sentences. Every other one has a marker. */
function workload(pool: CitationCase[], first: number, sourceSize: number, answerSize: number) {
  const chosen = Array.from({ length: 10 }, (_, i) => pool[(first + i) % pool.length])
  const sources = chosen.map(({ sources: given, supporting }, i): Source => {
    const { title, text } = given[supporting[0]]
    const whole = text.padEnd(sourceSize, ` ${given.map((other) => other.text).join(' ')}`).slice(0, sourceSize)
    const passages = splitSentences(whole).map(({ start, end }) => ({ text: whole.slice(start, end) }))
    return { number: i + 1, url: `https://example.com/${i}`, title, retrievedAt: '', passages }
  })
  let answer = ''
  for (let i = 0; answer.length < answerSize; i++) {
    answer += `${pool[(first + i) % pool.length].sentence}${(first + i) % 2 ? '' : ` [${(i % 10) + 1}]`} `
  }
  return { sources, pieces: answer.match(/[\s\S]{1,4}/g) ?? [] }
}

function citerMicroseconds(lang: string, sourceSize: number, answerSize: number, count: number): string {
  const pool = cases.filter((given) => given.lang === lang && given.kind === 'supported')
  const loads = Array.from({ length: count }, (_, i) => workload(pool, i, sourceSize, answerSize))
  const run = () => {
    for (const { sources, pieces } of loads) {
      const citer = createCiter(sources, () => {})
      for (const piece of pieces) citer.write(piece)
      citer.end()
    }
  }
  const least = Math.min(...Array.from({ length: 5 }, () => cpuOf(run)))
  return ((1000 * least) / count).toFixed(0)
}

const WORKLOADS: [string, number, number, number][] = [
  ['One sentence, ten sources of 200 characters', 200, 1, 1000],
  ['2,000 characters, ten sources of 1,000', 1000, 2000, 50],
  ['20,000 characters, ten sources of 1,000', 1000, 20_000, 10],
  ['200,000 characters, ten sources of 1,000', 1000, 200_000, 1],
  ['2,000 characters, ten sources of 10,000', 10_000, 2000, 10],
]
printTable(
  ['Streaming citer, in writes of four characters', 'en CPU µs', 'ko CPU µs'],
  WORKLOADS.map(([name, ...sizes]) => [name, ...['en', 'ko'].map((lang) => citerMicroseconds(lang, ...sizes))]),
)
