import * as z from 'zod'
import { type Usage, usageOf } from '../core/event.ts'
import type { JsonObject } from '../core/json.ts'
import { parseRequest } from '../models/formats/parse-request.ts'
import { vectorOf } from '../models/providers/embeddings.ts'
import type { Caller } from '../runtime/access/caller.ts'
import { checkModel } from '../runtime/access/permissions.ts'
import type { Core } from './core.ts'

export const EmbeddingsRequest = z.looseObject({
  model: z.string().min(1),
  input: z.union([z.string(), z.array(z.unknown()).min(1)]).describe('A text, a list of texts, or their tokens'),
  encoding_format: z.string().nullish().describe('float or base64'),
})

/** Passes an embeddings request through to the model's server. */
export async function embed(
  core: Core,
  { body, caller, signal }: { body: unknown; caller: Caller; signal: AbortSignal },
): Promise<{ reply: JsonObject; usage: Usage }> {
  const { doornote: _, ...asked } = parseRequest(EmbeddingsRequest, body)
  checkModel(asked.model, caller)
  const { body: reply, inputTokens } = await (await core.models()).route(asked.model).passEmbeddings(asked, signal)
  caller.recordTokens(inputTokens, 0)
  const data = asked.encoding_format === 'base64' ? reply.data.map(inBase64) : reply.data
  return { reply: { ...reply, data, model: asked.model }, usage: usageOf({ inputTokens }) }
}

/** Some servers ignore `encoding_format`. OpenAI's JavaScript SDK would decode their numbers as base64 all the same. */
function inBase64(item: JsonObject): JsonObject {
  if (typeof item.embedding === 'string') return item
  return { ...item, embedding: Buffer.from(vectorOf(item).buffer).toString('base64') }
}
