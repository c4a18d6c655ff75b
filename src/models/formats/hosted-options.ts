import * as z from 'zod'
import { domainEntryError } from '../../core/domain-rule.ts'
import type { UserLocation } from '../../core/tool.ts'
import { isTimeZone } from '../../runtime/local-date.ts'

export const MAX_DOMAINS = 1000

export const DomainList = z
  .array(
    z.string().check((context) => {
      const message = domainEntryError(context.value)
      if (message) context.issues.push({ code: 'custom', message, input: context.value })
    }),
  )
  .max(MAX_DOMAINS)

export const Country = z
  .string()
  .regex(/^[a-z]{2}$/i, 'must be a two-letter ISO code, such as KR')
  .toUpperCase()

export const Language = z.string().regex(/^[a-z]{2,3}$/, 'must be an ISO code, such as ko')

export const Location = z
  .object({
    city: z.string().nullish(),
    region: z.string().nullish(),
    country: Country.nullish(),
    timezone: z.string().refine(isTimeZone, 'must be an IANA time zone, such as Asia/Seoul').nullish(),
  })
  .transform(
    ({ city, region, country, timezone }): UserLocation => ({
      city: city ?? undefined,
      region: region ?? undefined,
      country: country ?? undefined,
      timezone: timezone ?? undefined,
    }),
  )

export const ContextSize = z.enum(['low', 'medium', 'high'])

/** LiteLLM's clients declare search as a function of this name, in any format. */
export const LITELLM_SEARCH = 'litellm_web_search'
