import * as z from 'zod'
import { isObject } from '../../core/json.ts'
import { DomainList } from '../../models/formats/hosted-options.ts'
import { countryName } from '../../retrieval/search/query-syntax.ts'
import { MAX_RESULTS } from '../../tools/web-search.ts'
import { PersonField } from '../server/person-field.ts'

/** Tavily's own limit, and the size of Open WebUI's batches. */
const MAX_URLS = 20

function isEmpty(value: unknown): boolean {
  return !value || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0)
}

/** A field that is not in `shape` may change the meaning, so it is refused by name unless it is empty or false. */
export const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .object(shape)
    .extend(PersonField)
    .catchall(z.unknown().refine(isEmpty, 'is not supported by Doornote. Leave it out'))

/** A field that only tunes how the other service does its work. */
export const Ignored = z.unknown().optional().describe('Ignored')

/** A field of which only the usual value can be kept. */
export const only = (value: string | number | boolean, reason: string) =>
  z.literal(value, `must be ${value}: ${reason}`).nullish()

export const Query = z.string().trim().min(1)
export const Url = z.string().trim().min(1)
export const Urls = z.array(Url).min(1).max(MAX_URLS)
export const Domains = DomainList.nullish()

/** It asks for at most so many, so a number above our limit is lowered. 0 means the default. */
export const count = (byDefault: number) =>
  z
    .int()
    .nonnegative()
    .nullish()
    .transform((asked) => Math.min(asked || byDefault, MAX_RESULTS))

/** An empty list of allowed domains means no rule in these APIs. */
export const domainRule = (allowed?: string[] | null, blocked?: string[] | null) =>
  allowed?.length || blocked?.length
    ? { ...(allowed?.length && { allowed }), ...(blocked?.length && { blocked }) }
    : undefined

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ']
const COUNTRY_CODES = new Map<string, string>()
for (const pair of LETTERS.flatMap((first) => LETTERS.map((second) => first + second))) {
  // An old code such as UK or DD has the name of today's country.
  const code = new Intl.Locale('und', { region: pair }).region ?? pair
  const name = countryName(code)
  if (name) COUNTRY_CODES.set(pair, code).set(name.toUpperCase(), code)
}

/** Some clients send an empty text for a field that is not set. */
const orUnset = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.nullish()).optional()

/** A country by its ISO code or its English name. */
export const CountryName = orUnset(
  z
    .string()
    .transform((name) => ({ country: COUNTRY_CODES.get(name.trim().toUpperCase()) }))
    .refine(({ country }) => country, 'must be a country, such as KR or "south korea"'),
)

/** `ko` or `ko-KR`. */
export const Locale = orUnset(
  z
    .string()
    .regex(/^[a-z]{2,3}([-_][a-z\d]{2,4}){0,2}$/i, 'must be one language, such as ko or ko-KR')
    .transform((locale) => {
      const [language = '', ...subtags] = locale.split(/[-_]/)
      const country = subtags.find((subtag) => subtag.length === 2)?.toUpperCase()
      return { language: language.toLowerCase(), ...(country && { location: { country } }) }
    }),
)
