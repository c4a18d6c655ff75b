import { readBody } from '../../src/extract/body.ts'
import { Layout } from '../../src/extract/choice/layout.ts'
import { readHead } from '../../src/extract/metadata.ts'
import { readOutline } from '../../src/extract/read-outline.ts'
import { type Labels, label } from './labels.ts'
import { foldOf, readHtml, siteOf, type Truth } from './pack.ts'

/** A page of the pack, read by the product's own code, with its labels. */
export interface Example extends Labels {
  truth: Truth
  site: string
  fold: number
  layout: Layout
}

export function readExamples(pack: string, truths: Truth[]): Example[] {
  const pagesOfSite = new Map<string, number>()
  for (const truth of truths) pagesOfSite.set(siteOf(truth), (pagesOfSite.get(siteOf(truth)) ?? 0) + 1)
  return truths.flatMap((truth) => {
    const page = readOutline(readHtml(pack, truth))
    const head = readHead(page, truth.url)
    const { outline, blocks } = readBody(page, head)
    if (blocks.length === 0) return []
    const site = siteOf(truth)
    const { targets, weights } = label(truth, blocks)
    // Ten pages of one site teach less than pages of ten sites.
    const share = (pagesOfSite.get(site) ?? 1) ** -0.5
    const layout = new Layout(outline, head, blocks)
    return { truth, site, fold: foldOf(truth), layout, targets, weights: weights.map((weight) => weight * share) }
  })
}

/** A seeded source of numbers from 0 to 1, so that training gives the same weights each time. */
export function randomNumbers(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}
