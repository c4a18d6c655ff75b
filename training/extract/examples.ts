import { readBody } from '../../src/retrieval/readers/html/body.ts'
import { sumByKind } from '../../src/retrieval/readers/html/classifier/context-features.ts'
import { Layout } from '../../src/retrieval/readers/html/classifier/layout.ts'
import { readHead } from '../../src/retrieval/readers/html/metadata.ts'
import { parseHtml } from '../../src/retrieval/readers/html/parse-html.ts'
import { type Labels, label } from './labels.ts'
import { foldOf, readHtml, siteOf, type Truth } from './pack.ts'

/** A page of the pack, read by the product's own code, with its labels. */
export interface Example extends Labels {
  truth: Truth
  site: string
  fold: number
  layout: Layout
}

const CUT_OFF_WEIGHT = 0.25

export function readExamples(pack: string, truths: Truth[]): Example[] {
  const pagesOfSite = new Map<string, number>()
  for (const truth of truths) pagesOfSite.set(siteOf(truth), (pagesOfSite.get(siteOf(truth)) ?? 0) + 1)
  return truths.flatMap((truth) => {
    const page = parseHtml(readHtml(pack, truth))
    const head = readHead(page, truth.url)
    const { dom, blocks } = readBody(page, head)
    const layout = new Layout(dom, head, blocks)
    if (layout.items.length === 0) return []
    const site = siteOf(truth)
    const { targets, weights } = label(
      truth,
      layout.items.map(({ block }) => block),
    )
    // Ten pages of one site teach less than pages of ten sites.
    const share = (pagesOfSite.get(site) ?? 1) ** -0.5
    const cutOff = findCutOff(truth, layout, targets)
    const costs = weights.map((weight, at) => weight * share * (cutOff[at] ? CUT_OFF_WEIGHT : 1))
    return { truth, site, fold: foldOf(truth), layout, targets, weights: costs }
  })
}

/**
 * WCXB's text often stops partway through a long thread or manual. Later blocks from the same template are down-
 * weighted, or the model would learn to stop early too.
 */
function findCutOff(truth: Truth, { items }: Layout, targets: number[]): boolean[] {
  const last = truth.type !== 'article' ? targets.findLastIndex((target) => target > 0.5) : items.length
  const kinds = sumByKind(items.slice(0, last + 1), targets)
  const isContent = (at: number) => kinds[at].count > 3 && kinds[at].mass > 0.8 * kinds[at].length
  const content = new Set(kinds.flatMap((_, at) => (isContent(at) ? [items[at].box.kind] : [])))
  return items.map((item, at) => at > last && content.has(item.box.kind))
}

/** A seeded source of numbers from 0 to 1, so that training gives the same weights each time. */
export function randomNumbers(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}
