import type { JsonObject } from '../../../../core/json.ts'
import type { ContentPart, Message, Opaque, Part, ToolCallPart } from '../../../../core/message.ts'
import type { SessionStore } from '../../../../runtime/store/session-store.ts'
import { checkCallPairs } from '../../call-pairs.ts'
import { extrasOf, invalidField } from '../../parse-request.ts'
import { wireName } from '../../wire-names.ts'
import { withClientCalls } from '../../with-client-calls.ts'
import { FORMAT, type GenerateRequest, type WireContent, type WirePart } from '../wire.ts'
import { OpenCalls } from './open-calls.ts'
import { mintedIdOf } from './turn-id.ts'

const ROLES = new Map<string, Message['role']>([
  ['', 'user'],
  ['user', 'user'],
  ['function', 'user'],
  ['tool', 'user'],
  ['model', 'assistant'],
])
/** Only Google can open its own files and YouTube's. */
const PUBLIC_URL = /^https?:\/\/(?!generativelanguage\.googleapis\.com\/)/i

const PAIR_ERRORS = {
  noCall: () => 'a functionResponse answers no functionCall',
  noResult: () => 'a functionCall has no functionResponse. Answer each call in the next content',
}

type FunctionResponse = NonNullable<WirePart['functionResponse']>

export const mintedIdsIn = (contents: readonly WireContent[]) =>
  contents.flatMap(({ parts = [] }) => parts.flatMap((part) => mintedIdOf(part) ?? []))

export async function readContents(wire: GenerateRequest, sessionStore: () => SessionStore): Promise<Message[]> {
  const ids = mintedIdsIn(wire.contents)
  const recalled = ids.length > 0 ? await sessionStore().getMany(ids, { optional: true }) : []
  const stored = new Map(ids.map((id, index) => [id, recalled[index] as Part[] | undefined]))

  const system = (wire.systemInstruction?.parts ?? []).flatMap(readContent)
  const messages: Message[] = system.length > 0 ? [{ role: 'system', parts: system }] : []
  let open = new OpenCalls()
  for (const { role, parts } of byTurn(wire.contents)) {
    if (role === 'assistant') {
      open = new OpenCalls()
      const said = readAnswer(parts, `call_${messages.length}`, open)
      const turn = open.ids.map((id) => stored.get(id)).find(Boolean)
      const calls = said.filter((part) => part.type === 'tool_call')
      messages.push({ role, parts: turn ? withClientCalls(turn, calls) : said })
    } else {
      const results = parts.flatMap(({ functionResponse }) =>
        functionResponse ? readResult(functionResponse, open) : [],
      )
      const said = parts.flatMap((part) => (part.functionResponse ? [] : readContent(part)))
      messages.push({ role, parts: [...results, ...said] })
    }
  }
  checkCallPairs(messages, 'contents', PAIR_ERRORS)
  return messages
}

/** Joins neighbours of one role. The SDKs' chats keep each chunk of a streamed answer as a content of its own. */
function byTurn(contents: readonly WireContent[]) {
  const turns: { role: Message['role']; parts: WirePart[] }[] = []
  contents.forEach(({ role: given = '', parts = [] }, index) => {
    const role = ROLES.get(given.toLowerCase())
    if (!role) throw invalidField(`contents[${index}].role`, 'must be "user" or "model"')
    const last = turns.at(-1)
    if (last?.role === role) for (const part of parts) last.parts.push(part)
    else if (parts.length > 0) turns.push({ role, parts: [...parts] })
  })
  return turns
}

/** What the client got from Google itself, in a reply that passed through. */
const fromGoogle = (data: JsonObject): { opaque?: Opaque } =>
  Object.values(data).some(Boolean) ? { opaque: { issuer: FORMAT, data } } : {}

function readAnswer(given: readonly WirePart[], idPrefix: string, open: OpenCalls): Part[] {
  const parts: Part[] = []
  for (const part of given) {
    const { text, thought, thoughtSignature, functionCall } = part
    if (functionCall) {
      const call = readCall(part, functionCall, `${idPrefix}_${open.ids.length}`)
      open.add(call.id, functionCall)
      parts.push(call)
    } else if (text !== undefined || thought || Object.keys(part).join() === 'thoughtSignature') {
      const type = thought ? 'reasoning' : 'text'
      const last = parts.at(-1)
      const signed = fromGoogle({ thoughtSignature })
      if (last?.type === type && !last.opaque) Object.assign(last, { text: last.text + (text ?? '') }, signed)
      else if (text) parts.push({ type, text, ...signed })
    } else if (part.toolCall || part.toolResponse) {
      // A record of Google's own search, which no other model needs.
      parts.push({ type: 'reasoning', text: '', ...fromGoogle({ part }) })
    } else parts.push(...readContent(part))
  }
  return parts
}

function readCall(part: WirePart, { id, name, args = {} }: NonNullable<WirePart['functionCall']>, place: string) {
  const minted = mintedIdOf(part)
  return {
    type: 'tool_call',
    id: minted ?? place,
    name: wireName(name),
    arguments: JSON.stringify(args),
    ...(!minted && fromGoogle({ id, thoughtSignature: part.thoughtSignature })),
  } satisfies ToolCallPart
}

function readResult({ id, name, response = {}, parts = [] }: FunctionResponse, open: OpenCalls): Part {
  const callId = open.take({ id, name })
  if (!callId) throw invalidField('contents', `the functionResponse of ${JSON.stringify(name)} answers no functionCall`)
  const [only = '', ...others] = Object.keys(response)
  const value = others.length === 0 && ['output', 'result', 'error'].includes(only) ? response[only] : response
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  const content: ContentPart[] = [{ type: 'text', text }, ...parts.flatMap(readContent)]
  return { type: 'tool_result', callId, content, ...(only === 'error' && !others.length && { isError: true }) }
}

function readContent(part: WirePart): ContentPart[] {
  const { text, inlineData, fileData, ...rest } = part
  if (text !== undefined) return text ? [{ type: 'text', text, ...extrasOf(FORMAT, rest) }] : []
  const mediaType = (inlineData ?? fileData)?.mimeType ?? ''
  const type = mediaType.startsWith('image/') ? 'image' : 'file'
  const isPortable = /^(image|text)\/|^application\/pdf$/.test(mediaType)
  if (isPortable && inlineData) {
    // Python's SDK writes base64 with the URL alphabet, which other providers refuse.
    const data = inlineData.data.replaceAll('-', '+').replaceAll('_', '/')
    return [{ type, media: { mediaType, data }, name: inlineData.displayName, ...extrasOf(FORMAT, rest) }]
  }
  if (isPortable && fileData && PUBLIC_URL.test(fileData.fileUri))
    return [{ type, media: { url: fileData.fileUri }, extras: { [FORMAT]: { ...rest, fileData } } }]
  const kind = Object.keys(part).find((key) => key !== 'thoughtSignature')
  const name = `A part with ${[kind, mediaType].filter(Boolean).join(' of type ').slice(0, 100)}`
  return kind ? [{ type: 'foreign', format: FORMAT, name, value: part }] : []
}
