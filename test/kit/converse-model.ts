import { createHash, createHmac } from 'node:crypto'
import { EventStreamCodec } from '@smithy/eventstream-codec'
import { SignatureV4 } from '@smithy/signature-v4'
import { faultIn, thinkingSignature } from './converse-rules.ts'
import { sendJson, serve } from './serve.ts'

export const CLAUDE = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'
export const NOVA = 'us.amazon.nova-2-lite-v1:0'
export const BEARER_KEY = 'made-up-bearer-key'
/** Made-up credentials. The stand-in takes any key id with this secret. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: 'MADEUPKEYID',
  AWS_SECRET_ACCESS_KEY: 'made-up-secret',
  AWS_EC2_METADATA_DISABLED: 'true',
}

const STOP_REASONS = {
  stop: 'end_turn',
  length: 'max_tokens',
  content_filter: 'content_filtered',
  tool_calls: 'tool_use',
}
const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
)

/** One frame of a stream, from `{ name: payload }`. A name that ends in `Exception` is one. */
export function frameOf(event) {
  const [[name, payload]] = Object.entries(event)
  const kind = name.endsWith('Exception') ? 'exception' : 'event'
  const headers = { [`:${kind}-type`]: name, ':content-type': 'application/json', ':message-type': kind }
  return Buffer.from(
    codec.encode({
      headers: Object.fromEntries(Object.entries(headers).map(([key, value]) => [key, { type: 'string', value }])),
      body: Buffer.isBuffer(payload) ? payload : Buffer.from(JSON.stringify(payload)),
    }),
  )
}

/** Writes events as a ConverseStream reply. A buffer goes out as it is. */
export async function sendEvents(response, events, pause) {
  response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' })
  let deltas = 0
  for (const event of events) {
    if (event.contentBlockDelta) await pause?.(deltas++)
    response.write(Buffer.isBuffer(event) ? event : frameOf(event))
  }
  response.end()
}

/** Signs what arrived once more, with AWS's own signer. */
async function isAuthentic({ url, headers, bytes }) {
  if (headers.authorization === `Bearer ${BEARER_KEY}`) return true
  const [, accessKeyId, region, names] =
    /Credential=(\w+)\/\d{8}\/([\w-]+)\/bedrock\/aws4_request, SignedHeaders=([^,]+)/.exec(headers.authorization) ?? []
  const signed = names?.split(';') ?? []
  if (
    !signed.includes('host') ||
    ![undefined, createHash('sha256').update(bytes).digest('hex')].includes(headers['x-amz-content-sha256'])
  )
    return false
  class Sha256 {
    constructor(secret) {
      const hash = secret ? createHmac('sha256', secret) : createHash('sha256')
      Object.assign(this, { update: (data) => hash.update(data), digest: async () => hash.digest() })
    }
  }
  const credentials = {
    accessKeyId,
    secretAccessKey: AWS_ENV.AWS_SECRET_ACCESS_KEY,
    sessionToken: headers['x-amz-security-token'],
  }
  const again = await new SignatureV4({ service: 'bedrock', region, credentials, sha256: Sha256 }).sign(
    {
      method: 'POST',
      path: url,
      headers: Object.fromEntries(signed.map((name) => [name, headers[name]])),
      body: bytes,
    },
    { signingDate: new Date(headers['x-amz-date'].replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:')) },
  )
  return again.headers.authorization === headers.authorization
}

/** The blocks in which Nova reports its own search. */
export const novaSearch = (query, toolUseId = 'tooluse_grounding', status = 'success') => [
  { toolUse: { toolUseId, name: 'nova_grounding', type: 'server_tool_use', input: { query } } },
  { toolResult: { toolUseId, type: 'nova_grounding_result', status, content: [{ text: '[HIDDEN]' }] } },
]

export const novaCitation = (url) => ({
  citationsContent: { citations: [{ location: { web: { url, domain: new URL(url).hostname } } }] },
})

/** A block's start, if it has one, and its deltas. Text may be a list of pieces. */
function piecesOf({ text, toolUse, toolResult, reasoningContent: thought, citationsContent }) {
  if (toolUse) {
    const { input, ...start } = toolUse
    const json = typeof input === 'string' ? input : JSON.stringify(input)
    return [{ toolUse: start }, [json.slice(0, 5), json.slice(5)].map((piece) => ({ toolUse: { input: piece } }))]
  }
  if (toolResult) return [{ toolResult: { ...toolResult, content: undefined } }, [{ toolResult: toolResult.content }]]
  if (citationsContent) return [undefined, citationsContent.citations.map((citation) => ({ citation }))]
  if (thought) {
    const fields = Object.entries(thought.reasoningText ?? thought)
    return [undefined, fields.map(([name, value]) => ({ reasoningContent: { [name]: value } }))]
  }
  return [undefined, [text].flat().map((piece) => ({ text: piece }))]
}

const textIn = (blocks = []) =>
  blocks
    .map((block) => block.text ?? textIn(block.toolResult?.content))
    .filter(Boolean)
    .join('\n')

/**
 * A strict Bedrock that follows a script (see scripts.ts). `seen` holds what it was sent, with the `model` too. A step
 * may also have `redacted` (base64 thinking), tokens written to the cache as a fourth `usage`, and `blocks` that come before its text.
 */
export async function converseModel(script, model = CLAUDE) {
  const seen = []
  let serial = 0
  const server = await serve(async (request, response) => {
    const refuse = (status, type, message) => sendJson(response, { message }, status, { 'x-amzn-errortype': type })
    const [, id, streams] = /^\/model\/([^/:]+)\/converse(-stream)?$/.exec(request.url) ?? []
    if (!id) return refuse(404, 'UnknownOperationException', 'no such route')
    if (!(await isAuthentic(request))) return refuse(403, 'InvalidSignatureException', 'The signature does not match.')
    const { json: body, headers } = request
    const fault = faultIn(body, decodeURIComponent(id), Boolean(streams))
    if (fault) return refuse(400, 'ValidationException', fault)
    const { tools = [], toolChoice } = body.toolConfig ?? {}
    const blocks = body.messages.flatMap(({ content }) => content)
    seen.push({
      body,
      headers,
      model: decodeURIComponent(id),
      tools: tools.flatMap(({ toolSpec }) => toolSpec?.name ?? []),
      choice: toolChoice?.tool?.name ?? (toolChoice?.any ? 'required' : 'auto'),
      results: blocks.flatMap(({ toolResult }) => (toolResult ? [textIn(toolResult.content)] : [])),
      text: textIn([...(body.system ?? []), ...blocks]),
    })
    const step = await script(seen.at(-1))
    if (step.raw) return step.raw(response, request)

    const {
      reasoning,
      redacted,
      text,
      calls = [],
      usage: [input, outputTokens, cacheReadInputTokens = 0, cacheWriteInputTokens = 0] = [100, 20],
    } = step
    const content = [
      reasoning && {
        reasoningContent: { reasoningText: { text: reasoning, signature: thinkingSignature(reasoning, body) } },
      },
      redacted && { reasoningContent: { redactedContent: redacted } },
      ...(step.blocks ?? []),
      text?.length > 0 && { text },
      ...calls.map(({ name, arguments: input }) => ({ toolUse: { toolUseId: `tooluse_${++serial}`, name, input } })),
    ].filter(Boolean)
    const inputTokens = input - cacheReadInputTokens - cacheWriteInputTokens
    const usage = {
      inputTokens,
      outputTokens,
      totalTokens: input + outputTokens,
      cacheReadInputTokens,
      cacheWriteInputTokens,
    }
    const stopReason = STOP_REASONS[step.stop] ?? step.stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn')
    const metrics = { latencyMs: 1 }
    if (!streams) {
      const whole = content.map((block) => (block.text ? { text: [block.text].flat().join('') } : block))
      return sendJson(response, {
        output: { message: { role: 'assistant', content: whole } },
        stopReason,
        usage,
        metrics,
      })
    }
    const events = content
      .map(piecesOf)
      .flatMap(([start, deltas], contentBlockIndex) => [
        ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
        ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta, p: 'abcdefgh' } })),
        { contentBlockStop: { contentBlockIndex } },
      ])
    const closing = [{ messageStop: { stopReason } }, { metadata: { usage, metrics } }]
    await sendEvents(response, [{ messageStart: { role: 'assistant' } }, ...events, ...closing], step.pause)
  })
  const aws = {
    region: 'us-east-1',
    access_key_id: AWS_ENV.AWS_ACCESS_KEY_ID,
    secret_access_key: AWS_ENV.AWS_SECRET_ACCESS_KEY,
  }
  return Object.assign(server, { seen, settings: { model: `bedrock/${model}`, base_url: server.url, aws } })
}
