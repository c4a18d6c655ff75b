import { splitSentences } from '../../src/evidence/sentences.ts'
import type { CitationCase } from './pack.ts'

const SENTENCES_A_SOURCE = 8
const SOURCES = 5

const originalOf = ({ sources, supporting, goldSpans = [] }: CitationCase) =>
  sources[supporting[0]].text.slice(...goldSpans[0])

/**
 * The pack turned round: each English original is the claim, and the sources are runs of the pack's Korean sentences.
 * Every fourth case lacks its source.
 */
export function reversed(cases: CitationCase[]): CitationCase[] {
  return [...new Set(cases.map(({ set }) => set))].flatMap((set) => {
    const pairs = cases.filter((each) => each.set === set && each.kind === 'supported')
    const runs = Math.ceil(pairs.length / SENTENCES_A_SOURCE)
    const runOf = (run: number) => pairs.slice(SENTENCES_A_SOURCE * (run % runs)).slice(0, SENTENCES_A_SOURCE)
    return pairs.map((pair, at): CitationCase => {
      const isRemoved = at % 4 === 3
      const first = Math.floor(at / SENTENCES_A_SOURCE) + Number(isRemoved)
      const sources = Array.from({ length: SOURCES }, (_, run) => ({
        title: '',
        text: runOf(first + run)
          .map(({ sentence }) => sentence)
          .join('\n\n'),
      }))
      const start = sources[0].text.indexOf(pair.sentence)
      const labels: Partial<CitationCase> = isRemoved
        ? { kind: 'removed', supporting: [] }
        : { supporting: [0], goldSpans: [[start, start + pair.sentence.length]] }
      return { ...pair, id: `${pair.id}-reversed`, lang: 'ko', sentence: originalOf(pair), sources, ...labels }
    })
  })
}

/** A model's claim often says less than its source. These are the long claims, cut to their first or last 60%. */
export function shortened(cases: CitationCase[]): CitationCase[] {
  return cases.flatMap((each, at) => {
    const words = each.sentence.split(' ')
    if (words.length < 12 || splitSentences(each.sentence).length > 1) return []
    const count = Math.round(0.6 * words.length)
    const sentence = (at % 2 ? words.slice(-count) : words.slice(0, count)).join(' ')
    return [{ ...each, id: `${each.id}-short`, sentence }]
  })
}
