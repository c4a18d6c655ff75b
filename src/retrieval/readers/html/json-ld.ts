import type { FlatDom } from './flat-dom.ts'
import { ATTRIBUTE } from './tags.ts'

export type JsonLdNode = Record<string, unknown>

/** A page's JSON-LD (schema.org) metadata. */
export interface JsonLd {
  types: string[]
  headline: string | undefined
  author: string | undefined
  date: string | undefined
  updated: string | undefined
  language: string | undefined
  /** The article's text, which may be plain or HTML. */
  body: string | undefined
  /** A question or a forum's first post, with its replies. */
  thread: JsonLdNode | undefined
  isPaywalled: boolean
}

const WORK = /Article|Posting|Report|Recipe|Review$|Question|HowTo$/
/** Matched in the source, so that JSON too broken to parse cannot open a paywall. */
const PAYWALLED = /"isAccessibleForFree"\s*:\s*"?(?:https?:\W+schema\.org\W+)?false/i

export function readJsonLd(dom: FlatDom): JsonLd {
  const sources = dom.metadata
    .filter((node) => node.tag.name === 'script' && /ld\+json/i.test(dom.attribute(node, ATTRIBUTE.type)))
    .map((node) => dom.source(node))
  const entities = sources
    .flatMap((source) => entitiesIn(parseJson(source)))
    .flatMap((entity) => [entity, ...entitiesIn(entity['@graph']), ...entitiesIn(entity.mainEntity)])
  const typesOf = (entity: JsonLdNode) => [entity['@type']].flat().filter((type) => typeof type === 'string')
  const works = entities.filter((entity) => typesOf(entity).some((type) => WORK.test(type)))
  const first = (key: string, among: JsonLdNode[]) => among.map((entity) => textOf(entity[key])).find(Boolean)
  const names = new Map(
    entities.filter((entity) => entity['@id'] && entity.name).map((entity) => [entity['@id'], entity.name]),
  )
  const authors = [works.find((work) => work.author)?.author]
    .flat()
    .map((author) => textOf(isJsonLdNode(author) ? (author.name ?? names.get(author['@id'])) : author))
  return {
    types: entities.flatMap(typesOf),
    headline: first('headline', works),
    author: [...new Set(authors.filter(Boolean))].join(', ') || undefined,
    date: first('datePublished', works) ?? first('datePublished', entities),
    updated: first('dateModified', works) ?? first('dateModified', entities),
    language: first('inLanguage', entities),
    body: first('articleBody', entities) ?? first('text', works),
    thread: works.find((work) => typesOf(work).some((type) => /^(?:Question|DiscussionForumPosting)$/.test(type))),
    isPaywalled: sources.some((source) => PAYWALLED.test(source)),
  }
}

export function parseJson(source: string): unknown {
  try {
    return JSON.parse(source)
  } catch {
    // Broken JSON is common, and the page is read without it.
    return undefined
  }
}

export const isJsonLdNode = (value: unknown): value is JsonLdNode => typeof value === 'object' && value !== null
export const entitiesIn = (value: unknown): JsonLdNode[] => [value].flat().filter(isJsonLdNode)
export const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined
