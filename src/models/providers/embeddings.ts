import { DoornoteError } from '../../core/error.ts'
import { countIn, type JsonObject, objectIn, objectsIn } from '../../core/json.ts'
import { readJson } from '../formats/read-reply.ts'
import { formatOf } from '../formats/registry.ts'
import { brokenReply, streamError } from '../formats/upstream-errors.ts'
import { COMPATIBLE_SERVER } from './catalog.ts'
import type { Target } from './target.ts'
import { hidingSecrets } from './upstream.ts'

/** A reply in OpenAI's shape. Each `embedding` is a list of numbers, or float32 values in base64. */
export interface EmbeddingsReply {
  body: JsonObject & { data: JsonObject[] }
  inputTokens: number
}

/** Sends the body of an OpenAI embeddings request to one deployment. */
export async function callEmbeddings(target: Target, body: JsonObject, signal: AbortSignal): Promise<EmbeddingsReply> {
  const { provider, providerName, model } = target.deployment
  if (formatOf(provider.api).capabilities.noEmbeddings) {
    const message = `${providerName} does not serve OpenAI's embeddings API. Use a model on a server that does, such as Ollama or vLLM.`
    throw new DoornoteError('invalid_request', message, { param: 'model' })
  }
  const { upstream } = target.connection(COMPATIBLE_SERVER.api)
  return upstream
    .post({ path: '/embeddings', body: { ...body, model }, signal })
    .then(async (reply) => readReply(await readJson(reply, signal), countInputs(body.input)))
    .catch(hidingSecrets(upstream))
}

/** A list of numbers is one input, given as tokens. */
const countInputs = (input: unknown) => (Array.isArray(input) && typeof input[0] !== 'number' ? input.length : 1)

function readReply(reply: JsonObject, inputs: number): EmbeddingsReply {
  if (reply.error) throw streamError(reply)
  const data = objectsIn(reply.data).filter(
    ({ embedding }) => typeof embedding === 'string' || Array.isArray(embedding),
  )
  if (data.length !== inputs) throw brokenReply(`has ${data.length} embeddings for ${inputs} inputs`)
  // Gemini leaves out an index of 0.
  data.sort((a, b) => countIn(a.index) - countIn(b.index))
  const { prompt_tokens, total_tokens } = objectIn(reply.usage)
  return { body: { ...reply, data }, inputTokens: countIn(prompt_tokens ?? total_tokens) }
}

export function vectorOf({ embedding }: JsonObject): Float32Array {
  if (Array.isArray(embedding)) return Float32Array.from(embedding)
  const bytes = Uint8Array.from(Buffer.from(String(embedding), 'base64'))
  if (bytes.length % Float32Array.BYTES_PER_ELEMENT !== 0) throw brokenReply('has an embedding that is not float32')
  return new Float32Array(bytes.buffer)
}
