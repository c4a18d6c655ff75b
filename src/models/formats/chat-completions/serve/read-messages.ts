import { isObject, type JsonObject } from '../../../../core/json.ts'
import type { ContentPart, Message, Part, ToolCallPart } from '../../../../core/message.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import { isSeal, type SessionStore } from '../../../../runtime/store/session-store.ts'
import { mediaFromUrl } from '../../media-url.ts'
import { extrasOf, invalidField, parseRequest } from '../../parse-request.ts'
import { withClientCalls } from '../../with-client-calls.ts'
import { type ChatMessage, FileContent, FORMAT, FunctionCall, ImageContent, TextContent } from '../wire.ts'

type AssistantMessage = Extract<ChatMessage, { role: 'assistant' }>

const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const

function sealIn({ reasoning_details: details }: ChatMessage): string | undefined {
  const data: unknown = Array.isArray(details) && isObject(details[0]) ? details[0].data : undefined
  return typeof data === 'string' && isSeal(data) ? data : undefined
}

function mintedIdIn(message: ChatMessage): string | undefined {
  return message.role === 'assistant' ? message.tool_calls?.map(({ id }) => id).find(isMintedCallId) : undefined
}

export function hasGatewayState(message: ChatMessage): boolean {
  return message.role === 'assistant' && (mintedIdIn(message) ?? sealIn(message)) !== undefined
}

export async function readMessages(wire: readonly ChatMessage[], sessionStore: () => SessionStore): Promise<Message[]> {
  const ids = wire.flatMap((message) => mintedIdIn(message) ?? [])
  const recalled = ids.length > 0 ? await sessionStore().getMany(ids, { optional: true }) : []
  const stored = new Map(ids.map((id, index) => [id, recalled[index]]))

  const messages: Message[] = []
  wire.forEach((message, index) => {
    const at = `messages[${index}]`
    if (message.role === 'function')
      throw invalidField(`${at}.role`, 'the "function" role is served only by passing through. Use "tool"')
    if (message.role === 'assistant') {
      const seal = sealIn(message)
      const turn = stored.get(mintedIdIn(message) ?? '') ?? (seal && sessionStore().open(seal))
      messages.push(readAssistant(message, turn as Part[] | undefined, at))
    } else if (message.role === 'tool') {
      const { role, content, tool_call_id: callId, ...rest } = message
      const result: Part = { type: 'tool_result', callId, content: readContent(content, at), ...extrasOf(FORMAT, rest) }
      if (wire[index - 1]?.role === 'tool') messages.at(-1)?.parts.push(result)
      else messages.push({ role: 'user', parts: [result] })
    } else {
      const { role, content, ...rest } = message
      messages.push({
        role: role === 'user' ? role : 'system',
        parts: readContent(content, at),
        ...extrasOf(FORMAT, rest),
      })
    }
  })
  return messages
}

/** `turn` is the stored turn: its rounds, its signatures, and the model's original text. */
function readAssistant(message: AssistantMessage, turn: Part[] | undefined, at: string): Message {
  const { role, content, tool_calls, refusal, annotations, parsed, provider_specific_fields, ...fields } = message
  const { reasoning, reasoning_content, reasoning_details, thinking_blocks, ...rest } = fields
  const calls = (tool_calls ?? []).map((call, index) => readCall(call, `${at}.tool_calls[${index}]`))
  if (turn) return { role, parts: withClientCalls(turn, calls) }

  const field = REASONING_FIELDS.find((name) => typeof fields[name] === 'string')
  const details = {
    ...(reasoning_details ? { reasoning_details } : {}),
    ...(thinking_blocks ? { thinking_blocks } : {}),
  }
  const thought: Part[] = []
  if (field || reasoning_details || thinking_blocks) {
    const text = field ? String(fields[field]) : ''
    thought.push({ type: 'reasoning', text, opaque: { issuer: FORMAT, data: { field, details } } })
  }
  const said = readContent(content ?? (typeof refusal === 'string' ? refusal : null), at)
  const known = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null))
  return { role, parts: [...thought, ...said, ...calls], ...extrasOf(FORMAT, known) }
}

function readCall(call: JsonObject, at: string): ToolCallPart {
  const { id, type, index, function: called, ...rest } = parseRequest(FunctionCall, call, at)
  const input = called.arguments ?? '{}'
  const text = typeof input === 'string' ? input : JSON.stringify(input)
  return { type: 'tool_call', id, name: called.name, arguments: text, ...extrasOf(FORMAT, rest) }
}

function readContent(content: ChatMessage['content'], at: string): ContentPart[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return (content ?? []).map((part, index) => readPart(part, `${at}.content[${index}]`))
}

function readPart(part: JsonObject & { type: string }, at: string): ContentPart {
  if (part.type === 'text') {
    const { type, text, ...rest } = parseRequest(TextContent, part, at)
    return { type, text, ...extrasOf(FORMAT, rest) }
  }
  if (part.type === 'image_url') {
    const { type, image_url, ...rest } = parseRequest(ImageContent, part, at)
    const { url, ...options } = image_url
    return { type: 'image', media: mediaFromUrl(url), extras: { [FORMAT]: { ...rest, image_url: options } } }
  }
  if (part.type === 'file') {
    const { type, file, ...rest } = parseRequest(FileContent, part, at)
    const { file_data, filename, ...options } = file
    const media = file_data && mediaFromUrl(file_data)
    if (media && 'data' in media)
      return { type, media, name: filename, extras: { [FORMAT]: { ...rest, file: options } } }
  }
  return { type: 'foreign', format: FORMAT, name: `A content part of type ${JSON.stringify(part.type)}`, value: part }
}
