import type { Outline } from './outline.ts'
import { ATTRIBUTE } from './tags.ts'

type Thing = Record<string, unknown>

/** What a page says of itself in JSON-LD (schema.org). */
export interface LinkedData {
  types: string[]
  headline: string | undefined
  author: string | undefined
  date: string | undefined
  language: string | undefined
  /** The article's text, which may be plain or HTML. */
  body: string | undefined
  isPaywalled: boolean
}

const WORK = /Article|Posting|Report|Recipe|Review$|Question|HowTo$/
/** Matched in the source, so that JSON too broken to parse cannot open a paywall. */
const PAYWALLED = /"isAccessibleForFree"\s*:\s*"?(?:https?:\W+schema\.org\W+)?false/i

export function readLinkedData(outline: Outline): LinkedData {
  const sources = outline.metadata
    .filter((node) => node.tag.name === 'script' && /ld\+json/i.test(outline.attribute(node, ATTRIBUTE.type)))
    .map((node) => outline.source(node))
  const things = sources
    .flatMap((source) => thingsIn(parse(source)))
    .flatMap((thing) => [thing, ...thingsIn(thing['@graph']), ...thingsIn(thing.mainEntity)])
  const typesOf = (thing: Thing) => [thing['@type']].flat().filter((type) => typeof type === 'string')
  const works = things.filter((thing) => typesOf(thing).some((type) => WORK.test(type)))
  const first = (key: string, among: Thing[]) => among.map((thing) => textOf(thing[key])).find(Boolean)
  const names = new Map(things.filter((thing) => thing['@id'] && thing.name).map((thing) => [thing['@id'], thing.name]))
  const authors = [works.find((work) => work.author)?.author]
    .flat()
    .map((author) => textOf(isThing(author) ? (author.name ?? names.get(author['@id'])) : author))
  return {
    types: things.flatMap(typesOf),
    headline: first('headline', works),
    author: [...new Set(authors.filter(Boolean))].join(', ') || undefined,
    date: first('datePublished', works) ?? first('datePublished', things),
    language: first('inLanguage', things),
    body: first('articleBody', things),
    isPaywalled: sources.some((source) => PAYWALLED.test(source)),
  }
}

function parse(source: string): unknown {
  try {
    return JSON.parse(source)
  } catch {
    // Broken JSON-LD is common, and the page is read without it.
    return undefined
  }
}

const isThing = (value: unknown): value is Thing => typeof value === 'object' && value !== null
const thingsIn = (value: unknown): Thing[] => [value].flat().filter(isThing)
const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined
