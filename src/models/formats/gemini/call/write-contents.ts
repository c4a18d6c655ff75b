import { type JsonObject, objectIn, objectsIn, parseObject } from '../../../../core/json.ts'
import {
  type ContentPart,
  type Message,
  type Opaque,
  type Part,
  type ToolCallPart,
  type ToolResultPart,
  textOf,
} from '../../../../core/message.ts'
import type { Upstream } from '../../called-format.ts'
import { foreignValue } from '../../upstream-errors.ts'
import { FORMAT } from '../wire.ts'

/** Google's placeholder for the signature of a call that the model did not make. */
const UNSIGNED = 'skip_thought_signature_validator'

interface Content {
  role: 'user' | 'model'
  parts: JsonObject[]
}

/** The latest call with each id, and its place among all calls. */
type Calls = Map<string, { call: ToolCallPart; place: number }>

/** Gemini starts each function's name with a letter or `_`. Other formats also take a digit or a hyphen. */
export const functionName = (name: string) => (/^[\d-]/.test(name) ? `_${name}` : name)

/** System text after the first answer becomes user text where it is, which keeps the start of the prompt cached. */
export function writeContents(messages: readonly Message[], upstream: Upstream) {
  const system: JsonObject[] = []
  const contents: Content[] = []
  const calls: Calls = new Map()
  let places = 0
  let hasAnswer = false
  for (const { role: given, parts: said } of messages) {
    const role = given === 'assistant' ? 'model' : 'user'
    hasAnswer ||= role === 'model'
    for (const part of said) if (part.type === 'tool_call') calls.set(part.id, { call: part, place: places++ })
    const parts = role === 'model' ? writeAnswer(said, upstream) : writeUser(said, calls, upstream)
    const last = contents.at(-1)
    const joined = given === 'system' && !hasAnswer ? system : last?.role === role && last.parts
    if (joined) for (const part of parts) joined.push(part)
    else if (parts.length > 0) contents.push({ role, parts })
  }
  // Gemini refuses a request that has only a system instruction.
  if (contents.length === 0) return { contents: [{ role: 'user', parts: system }] }
  return { contents, systemInstruction: system.length > 0 ? { parts: system } : undefined }
}

const ownData = (opaque: Opaque | undefined, upstream: Upstream) => (upstream.accepts(opaque) ? opaque.data : {})

function writeAnswer(parts: readonly Part[], upstream: Upstream): JsonObject[] {
  const firstCall = parts.find((part) => part.type === 'tool_call')
  return parts.flatMap((part): JsonObject[] => {
    const own = ownData('opaque' in part ? part.opaque : undefined, upstream)
    const { id, thoughtSignature } = own
    switch (part.type) {
      case 'tool_call': {
        const functionCall = { id, name: functionName(part.name), args: parseObject(part.arguments) ?? {} }
        // Of parallel calls, only the first is signed.
        return [{ functionCall, thoughtSignature: thoughtSignature ?? (part === firstCall ? UNSIGNED : undefined) }]
      }
      case 'reasoning':
        return thoughtSignature ? [{ text: part.text, thought: true, thoughtSignature }] : objectsIn([own.part])
      case 'server_call':
        return objectsIn(own.parts)
      case 'server_result':
      case 'tool_result':
        return []
      default:
        return writeContent(part, upstream).map((written) => ({ thoughtSignature, ...written }))
    }
  })
}

/** Gemini pairs responses with calls by position, and wants them before any text. */
function writeUser(parts: readonly Part[], calls: Calls, upstream: Upstream): JsonObject[] {
  const responses = parts
    .flatMap((result) => {
      const made = result.type === 'tool_result' && calls.get(result.callId)
      return made ? [{ ...made, result }] : []
    })
    .sort((a, b) => a.place - b.place)
    .map(({ call, result }) => writeResponse(call, result, upstream))
  // Only the newest models take media inside a response, so it follows as the user's.
  const content = parts.flatMap((part): Part[] =>
    part.type === 'tool_result' ? part.content.filter(({ type }) => type !== 'text') : [part],
  )
  return [...responses, ...content.filter(isContent).flatMap((part) => writeContent(part, upstream))]
}

function writeResponse(call: ToolCallPart, { content, isError }: ToolResultPart, upstream: Upstream): JsonObject {
  const response = { [isError ? 'error' : 'output']: textOf(content) }
  return { functionResponse: { id: ownData(call.opaque, upstream).id, name: functionName(call.name), response } }
}

const isContent = (part: Part): part is ContentPart => ['text', 'image', 'file', 'foreign'].includes(part.type)

function writeContent(part: ContentPart, upstream: Upstream): JsonObject[] {
  if (part.type === 'foreign') return [foreignValue(part, FORMAT, upstream)]
  const extras = part.extras?.[FORMAT]
  if (part.type === 'text') return part.text ? [{ ...extras, text: part.text }] : []
  const { media } = part
  return 'url' in media
    ? [{ ...extras, fileData: { ...objectIn(extras?.fileData), fileUri: media.url } }]
    : [{ ...extras, inlineData: { mimeType: media.mediaType, data: media.data } }]
}
