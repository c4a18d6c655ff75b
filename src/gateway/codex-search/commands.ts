import * as z from 'zod'
import { AnyObject } from '../../core/any-object.ts'
import { DomainList } from '../../models/formats/hosted-options.ts'
import { SearchOptions } from '../../models/formats/responses/wire.ts'

/** The body of Codex's `POST /v1/alpha/search`. `id` names its conversation. */
export const CodexSearchBody = z.object({
  id: z.string().min(1).max(200),
  input: z.unknown().optional(),
  commands: AnyObject.nullish(),
  settings: SearchOptions.nullish(),
  max_output_tokens: z.number().positive().nullish(),
})

// A model writes the commands, so each is validated separately, and an error is reported to the model.
export const SearchCommand = z.object({
  q: z.string(),
  recency: z.number().nonnegative().nullish(),
  domains: DomainList.nullish(),
})
export const OpenCommand = z.object({ ref_id: z.string().trim(), lineno: z.int().nonnegative().nullish() })
export const FindCommand = z.object({ ref_id: z.string().trim(), pattern: z.string().trim().min(1).max(2000) })
