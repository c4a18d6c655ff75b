import { DoornoteError } from '../../../../core/error.ts'
import { isObject } from '../../../../core/json.ts'
import { invalidField, parseRequest } from '../../parse-request.ts'
import type { ListedModel, RouteRequest } from '../../routes.ts'
import type { OpenRequest, ReplyChannel } from '../../served-format.ts'
import { GenerateRequest, inCamelCase, ModelsQuery } from '../wire.ts'
import { arrayStream, type ChunkStream, eventStream } from './chunk-stream.ts'
import { citeText } from './grounding.ts'
import { mintedIdsIn, readContents } from './read-contents.ts'
import { forGeminiCli, readRequest } from './read-request.ts'
import { hasVendorSearch, readServerTools } from './read-tools.ts'
import { GeminiWriter } from './write-reply.ts'

const METHODS = ['generateContent', 'streamGenerateContent', 'countTokens']
/** Replaces the model in the URL. Gemini CLI asks for Google's models by name for its tools, whatever its own model is. */
const MODEL_HEADER = 'x-doornote-model'

export async function run({ params, query, headers, answer, countTokens }: RouteRequest) {
  // A model's name may hold colons too.
  const [, inUrl = '', method = ''] = /^(.*):([^:]*)$/s.exec(params['*'] ?? '') ?? []
  if (!METHODS.includes(method)) {
    const message = `The URL must end in a colon and one of the methods that are served: ${METHODS.join(', ')}.`
    throw new DoornoteError('not_found', message)
  }
  const model = modelIn(headers[MODEL_HEADER]) ?? inUrl
  if (method === 'generateContent') return answer(opener(model))
  if (method === 'streamGenerateContent') return answer(opener(model, query.alt === 'sse' ? eventStream : arrayStream))
  const totalTokens = await countTokens((body, context) => {
    const { generateContentRequest: whole } = inCamelCase(body)
    return opener(model)(isObject(whole) ? whole : body, context)
  })
  return { totalTokens }
}

function modelIn(header: unknown): string | undefined {
  try {
    return typeof header === 'string' && header ? decodeURIComponent(header) : undefined
  } catch {
    throw invalidField(MODEL_HEADER, "must be a model's name, percent-encoded")
  }
}

const opener =
  (model: string, framing?: (channel: ReplyChannel) => ChunkStream): OpenRequest =>
  (body, context) => {
    const wire = parseRequest(GenerateRequest, body)
    const serverTools = readServerTools(wire)
    const linksSources = !serverTools.fetch
    // A reply that was passing through fails on the stream that it began.
    let stream: ChunkStream | undefined
    const streamOn = (channel: ReplyChannel) => (stream ??= framing?.(channel))
    return {
      model,
      stream: framing !== undefined,
      serverTools,
      vendorSearchField: hasVendorSearch(wire) ? 'tools' : undefined,
      hidesServerCalls: true,
      storesTurnsWithCalls: true,
      citeText: linksSources ? undefined : citeText,
      canPassThrough: !serverTools.search?.name && mintedIdsIn(wire.contents).length === 0,
      passthrough: async (original) => ({ ...original, chunks: streamOn(original.channel) }),
      async read() {
        const messages = await readContents(wire, () => context.sessionStore(true))
        return forGeminiCli(readRequest(wire, messages, serverTools, framing !== undefined), context.headers)
      },
      writer: (channel) => new GeminiWriter({ wire, model, context, stream: streamOn(channel), linksSources }, channel),
    }
  }

const describe = ({ name, contextWindow, maxOutputTokens }: ListedModel) => ({
  name: `models/${name}`,
  displayName: name,
  inputTokenLimit: contextWindow,
  outputTokenLimit: maxOutputTokens,
  supportedGenerationMethods: METHODS,
})

export async function listModels({ query, listModels }: RouteRequest) {
  const { pageSize, pageToken: start } = parseRequest(ModelsQuery, query)
  const models = await listModels()
  const end = start + (pageSize || models.length)
  return { models: models.slice(start, end).map(describe), nextPageToken: end < models.length ? `${end}` : undefined }
}

export const getModel = async ({ params, findModel }: RouteRequest) => describe(await findModel(params['*'] ?? ''))
