import { hash } from 'node:crypto'
import { type JsonObject, objectsIn, stringIn } from '../../../../core/json.ts'
import type { ContentPart, Message, Part, ToolCallPart } from '../../../../core/message.ts'
import { isSeal } from '../../../../runtime/store/session-store.ts'
import { mediaFromUrl } from '../../media-url.ts'
import { extrasOf, parseRequest } from '../../parse-request.ts'
import { readFileSearch } from '../file-search.ts'
import { customArguments } from '../flat-tools.ts'
import { readSearch } from '../search-item.ts'
import {
  CallOutputItem,
  CustomCallItem,
  FORMAT,
  FunctionCallItem,
  type Item,
  MessageItem,
  TextContent,
  typeOf,
} from '../wire.ts'
import { isOurs } from './ids.ts'
import type { ClientTools } from './read-tools.ts'

export function isModelOutput(item: Item): boolean {
  const type = typeOf(item)
  if (type === 'message') return item.role === 'assistant'
  return !type.endsWith('_output') && type !== 'mcp_approval_response' && type !== 'additional_tools'
}

/** The id must be the same in every request, or the model's prefix cache is lost. */
const callIdOf = (item: Item, at: string) => hash('sha256', stringIn(item.id) ?? at).slice(0, 24)

export function readItem(item: Item, at: string, tools: ClientTools): Message {
  const type = typeOf(item)
  if (type === 'file_search_call' && (!item.id || isOurs(item.id)))
    return { role: 'assistant', parts: readFileSearch(item, callIdOf(item, at)) }
  switch (type) {
    case 'message': {
      const { role, content, phase } = parseRequest(MessageItem, item, at)
      const parts = readContent(content, `${at}.content`)
      if (role === 'user') return { role, parts }
      if (role !== 'assistant') return { role: 'system', parts, extras: { [FORMAT]: { role } } }
      const extras = phase ? { [FORMAT]: { phase } } : undefined
      return { role, parts: parts.map((part) => (part.type === 'text' ? { ...part, extras } : part)) }
    }
    case 'function_call':
    case 'custom_tool_call':
      return { role: 'assistant', parts: [readCall(item, at, tools)] }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const { call_id: callId, output } = parseRequest(CallOutputItem, item, at)
      return { role: 'user', parts: [{ type: 'tool_result', callId, content: readContent(output, `${at}.output`) }] }
    }
    case 'reasoning':
      return { role: 'assistant', parts: [readReasoning(item)] }
    case 'web_search_call': {
      const id = callIdOf(item, at)
      const { call, result } = readSearch(item, id, isOurs(item.id) ? undefined : { issuer: FORMAT, data: item })
      return { role: 'assistant', parts: [call, result] }
    }
    case 'additional_tools':
      return { role: 'user', parts: [] }
    default: {
      const name = `An input item of type ${JSON.stringify(type)}`
      const value = isOurs(item.id) ? { ...item, id: undefined } : item
      return {
        role: isModelOutput(item) ? 'assistant' : 'user',
        parts: [{ type: 'foreign', format: FORMAT, name, value }],
      }
    }
  }
}

function readCall(item: Item, at: string, tools: ClientTools): ToolCallPart {
  const call =
    item.type === 'function_call' ? parseRequest(FunctionCallItem, item, at) : parseRequest(CustomCallItem, item, at)
  return {
    type: 'tool_call',
    id: call.call_id,
    name: tools.flatName(call.name, call.namespace),
    arguments: 'input' in call ? customArguments(call.input) : call.arguments,
  }
}

function readReasoning(item: Item): Part {
  const { encrypted_content: encrypted, summary, content } = item
  const text = [...objectsIn(summary), ...objectsIn(content)].map((part) => stringIn(part.text) ?? '').join('\n\n')
  const isProviders = !isOurs(item.id) && !isSeal(stringIn(encrypted) ?? '')
  return { type: 'reasoning', text, ...(isProviders && { opaque: { issuer: FORMAT, data: item } }) }
}

function readContent(content: string | JsonObject[], at: string): ContentPart[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return content.map((part, index) => readPart(part, `${at}[${index}]`))
}

function readPart(part: JsonObject, at: string): ContentPart {
  if (part.type === 'input_text' || part.type === 'output_text' || part.type === 'text') {
    const { type, text, annotations, logprobs, parsed, ...rest } = parseRequest(TextContent, part, at)
    return { type: 'text', text, ...extrasOf(FORMAT, rest) }
  }
  const { type, image_url, file_data, file_url, file_id, filename, refusal, ...rest } = part
  if (type === 'refusal') return { type: 'text', text: stringIn(refusal) ?? '' }
  if (type === 'input_image' && typeof image_url === 'string') {
    return { type: 'image', media: mediaFromUrl(image_url), ...extrasOf(FORMAT, rest) }
  }
  const data = stringIn(file_data)
  const url = data && !data.startsWith('data:') ? `data:application/pdf;base64,${data}` : (data ?? stringIn(file_url))
  if (type === 'input_file' && url) {
    return { type: 'file', media: mediaFromUrl(url), name: stringIn(filename), ...extrasOf(FORMAT, rest) }
  }
  const name = file_id ? 'A file given by file_id' : `A content part of type ${JSON.stringify(type)}`
  return { type: 'foreign', format: FORMAT, name, value: part }
}
