import type { Block } from '../../src/retrieval/readers/html/blocks.ts'
import type { Truth } from './pack.ts'

/** For each block, the share of it that is content, and how much a mistake on it costs. A weight of 0 is "unknown". */
export interface Labels {
  targets: number[]
  weights: number[]
}

const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}_]+/gu) ?? []

/** News is a small part of the pack and a large part of what is read. */
const SET_WEIGHTS: Record<string, number> = { wcxb: 1, fundus: 2, korean: 1, trafilatura: 0.7 }

export function label(truth: Truth, blocks: Block[]): Labels {
  const words = blocks.map((block) => wordsOf(block.text))
  const targets = truth.text === undefined ? fromSnippets(truth, blocks) : fromText(wordsOf(truth.text), words)
  // A block moves a page's F1 by its share of the page's words.
  const sizes = words.map((list, at) => (Number.isNaN(targets[at]) ? 0 : (list.length + 1) ** 0.95))
  const content = sizes.reduce((sum, size, at) => sum + size * (targets[at] || 0), 0)
  const all = sizes.reduce((sum, size) => sum + size, 0)
  const found = words.reduce((sum, list, at) => sum + list.length * (targets[at] || 0), 0)
  // Labels are unreliable if little of the ground truth is on the page.
  const trust = truth.text === undefined ? 1 : Math.min(1, found / (wordsOf(truth.text).length + 1) / 0.8)
  const scale = (trust * (SET_WEIGHTS[truth.set] ?? 1)) / (0.8 * content + 0.05 * all + 20)
  return { targets: targets.map((target) => target || 0), weights: sizes.map((size) => size * scale) }
}

/** Aligns the ground truth with the page, longest common runs first. Each of its words is used once. */
function fromText(wanted: string[], blocks: string[][]): number[] {
  const page = blocks.flat()
  const matched = new Uint8Array(page.length)
  const used = new Uint8Array(wanted.length)
  for (const run of sharedRuns(page, wanted)) {
    for (let start = 0; start < run.length; start++) {
      let end = start
      while (end < run.length && !matched[run.page + end] && !used[run.wanted + end]) end++
      if (end - start >= 4) {
        matched.fill(1, run.page + start, run.page + end)
        used.fill(1, run.wanted + start, run.wanted + end)
      }
      start = end
    }
  }
  let offset = 0
  const shares = blocks.map(({ length }) => {
    offset += length
    return matched.subarray(offset - length, offset).reduce((sum, bit) => sum + bit, 0) / (length || 1)
  })
  labelRemainingBlocks(
    shares,
    blocks,
    wanted.filter((_, at) => !used[at]),
  )
  return shares
}

function sharedRuns(page: string[], wanted: string[]) {
  const gram = (words: string[], at: number) => words.slice(at, at + 4).join(' ')
  const starts = new Map<string, number[]>()
  for (let at = 0; at + 4 <= wanted.length; at++) {
    const list = starts.get(gram(wanted, at)) ?? []
    if (list.length < 100) starts.set(gram(wanted, at), [...list, at])
  }
  const runs: { page: number; wanted: number; length: number }[] = []
  for (let at = 0; at + 4 <= page.length; at++) {
    for (const start of starts.get(gram(page, at)) ?? []) {
      if (at > 0 && page[at - 1] === wanted[start - 1]) continue
      let length = 4
      while (at + length < page.length && page[at + length] === wanted[start + length]) length++
      runs.push({ page: at, wanted: start, length })
    }
  }
  return runs.sort((a, b) => b.length - a.length)
}

/** Short or reworded blocks have no long common run. They match the remaining words, nearest to the content first. */
function labelRemainingBlocks(shares: number[], blocks: string[][], leftovers: string[]): void {
  const left = new Map<string, number>()
  for (const word of leftovers) left.set(word, (left.get(word) ?? 0) + 1)
  const anchors = shares.flatMap((share, at) => (share > 0.5 ? [at] : []))
  const order = shares
    .map((_, at) => ({ at, gap: anchors.reduce((least, anchor) => Math.min(least, Math.abs(anchor - at)), 1e6) }))
    .filter(({ at }) => shares[at] === 0)
    .sort((a, b) => a.gap - b.gap)
  for (const { at, gap } of order) {
    const words = blocks[at] ?? []
    const share = words.filter((word) => left.get(word)).length / (words.length || 1)
    if (share < 0.8 || gap > 6 * words.length) continue
    for (const word of words) left.set(word, Math.max((left.get(word) ?? 0) - 1, 0))
    shares[at] = share
  }
}

/** Snippets label a few blocks. Prose between the wanted ones is taken as content, and links far from them as not. */
function fromSnippets(truth: Truth, blocks: Block[]): number[] {
  const holds = (snippets: string[] = []) =>
    blocks.map(({ text }) => snippets.some((snippet) => text.includes(snippet.replace(/\s+/g, ' ').trim())))
  const [wanted, unwanted] = [holds(truth.with), holds(truth.without)]
  const [first, last] = [wanted.indexOf(true), wanted.lastIndexOf(true)]
  const unwantedBefore = unwanted.lastIndexOf(true, first)
  const unwantedAfter = unwanted.indexOf(true, last)
  return blocks.map((block, at) => {
    if (first < 0) return Number.NaN
    if (wanted[at]) return at > first && blocks[first]?.text === block.text ? Number.NaN : 1
    if (unwanted[at]) return 0
    if (at > first && at < last) {
      return block.owner.tag.name === 'p' && block.text.length > 80 && block.linked < 0.3 ? 1 : Number.NaN
    }
    const isBeyond = at < unwantedBefore || (unwantedAfter > 0 && at > unwantedAfter)
    const isFar = at < first - 10 || at > last + 10
    return (isBeyond && block.level !== 1) || (isFar && (block.linked > 0.7 || block.owner.inBoilerplate))
      ? 0
      : Number.NaN
  })
}
