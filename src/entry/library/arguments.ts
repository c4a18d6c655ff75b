import * as z from 'zod'
import { CollectionNames } from '../../gateway/own-options.ts'
import { DomainList, Language, Location } from '../../models/formats/hosted-options.ts'
import { invalidField, parseRequest } from '../../models/formats/parse-request.ts'
import { MAX_COUNT } from '../../retrieval/search/create-searcher.ts'

const name = z.string().min(1).optional()
const count = z.int().positive()
const flag = z.boolean().optional()
const signal = z.instanceof(AbortSignal).optional()

/** An unknown option is refused, because ignoring a typo could widen the search. */
export const ToolsArguments = z.strictObject({
  collections: CollectionNames.optional(),
  domains: z.strictObject({ allowed: DomainList.optional(), blocked: DomainList.optional() }).optional(),
  location: Location.optional(),
})

export const SearchArguments = ToolsArguments.extend({
  topN: count.max(MAX_COUNT).optional(),
  recency: z.enum(['day', 'week', 'month', 'year']).optional(),
  language: Language.optional(),
  engine: name,
  fresh: flag,
  signal,
})

export const FetchArguments = z.strictObject({
  maxContentLength: count.optional(),
  startIndex: z.int().nonnegative().optional(),
  query: z.string().optional(),
  fresh: flag,
  signal,
})

export const AskArguments = ToolsArguments.extend({
  model: name,
  system: z.string().optional(),
  web: flag,
  fresh: flag,
  maxOutputTokens: count.optional(),
  signal,
})

export function readText(param: string, value: unknown): string {
  if (typeof value === 'string' && value.trim()) return value
  throw invalidField(param, 'must be a string that is not empty')
}

export const readOptions = <Schema extends z.ZodType>(schema: Schema, options: unknown) =>
  parseRequest(schema, options ?? {}, 'options')
