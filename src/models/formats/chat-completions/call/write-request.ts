import { isObject, type JsonObject, objectIn, parseObject } from '../../../../core/json.ts'
import { type ContentPart, type Message, type Part, type ToolCallPart, textOf } from '../../../../core/message.ts'
import type { ModelRequest, ResponseFormat } from '../../../../core/request.ts'
import type { ServerTools, Tool, ToolChoice } from '../../../../core/tool.ts'
import type { Upstream } from '../../called-format.ts'
import { withFailureSaid } from '../../failed-result.ts'
import { mediaToUrl } from '../../media-url.ts'
import { cannotEnforce, cannotExpress, foreignValue } from '../../upstream-errors.ts'
import { FORMAT } from '../wire.ts'

export function writeRequest(request: ModelRequest, upstream: Upstream): JsonObject {
  const { tools, maxOutputTokens, reasoning, stream } = request
  const extras = request.extras?.[FORMAT]
  const limitField = extras?.max_completion_tokens == null ? 'max_tokens' : 'max_completion_tokens'
  const offersTools = tools.length > 0
  return {
    model: upstream.model,
    messages: request.messages.flatMap((message) => writeMessage(message, upstream)),
    // Only Chat Completions servers know this field, so it is forwarded from clients of any format.
    chat_template_kwargs: (request.extras?.messages ?? request.extras?.responses)?.chat_template_kwargs,
    ...extras,
    tools: offersTools ? tools.map((tool) => writeTool(tool, upstream)) : undefined,
    tool_choice: offersTools ? writeToolChoice(request.toolChoice) : undefined,
    parallel_tool_calls: offersTools ? request.parallelToolCalls : undefined,
    [limitField]: maxOutputTokens,
    temperature: request.temperature,
    top_p: request.topP,
    stop: request.stop?.length ? request.stop : undefined,
    response_format: writeResponseFormat(request.responseFormat),
    reasoning_effort: reasoning?.mode === 'off' ? 'none' : reasoning?.effort,
    web_search_options: request.hosted && writeSearchOptions(request.hosted, upstream),
    ...(stream && { stream, stream_options: { include_usage: true } }),
  }
}

function writeMessage({ role, parts, extras }: Message, upstream: Upstream): JsonObject[] {
  if (role === 'assistant')
    return writeAssistant(parts, upstream).map((message) => ({ ...extras?.[FORMAT], ...message }))
  const messages: JsonObject[] = []
  const content: ContentPart[] = []
  for (const part of parts) {
    if (part.type === 'tool_result') {
      const texts = withFailureSaid(part).filter(({ type }) => type === 'text')
      // A tool message holds text only, so its images follow in the user's next message.
      content.push(...part.content.filter(({ type }) => type !== 'text'))
      messages.push({
        ...part.extras?.[FORMAT],
        role: 'tool',
        tool_call_id: part.callId,
        content: writeContent(texts, upstream, '\n'),
      })
    } else if (isContent(part)) content.push(part)
  }
  if (content.length > 0) messages.push({ ...extras?.[FORMAT], role, content: writeContent(content, upstream) })
  return messages
}

function writeAssistant(parts: readonly Part[], upstream: Upstream): JsonObject[] {
  const content = parts.filter(isContent)
  const calls = parts.filter((part) => part.type === 'tool_call')
  if (content.length === 0 && calls.length === 0) return []
  const message: JsonObject = {
    role: 'assistant',
    content: content.length > 0 ? writeContent(content, upstream, '') : null,
  }
  if (calls.length > 0) message.tool_calls = calls.map((call) => writeCall(call, upstream))
  for (const part of parts) {
    if (part.type !== 'reasoning' || !upstream.accepts(part.opaque)) continue
    // Only the field that this upstream sent is echoed: others refuse the one that they do not know.
    const { field, details } = part.opaque.data
    if (typeof field === 'string') message[field] = `${message[field] ?? ''}${part.text}`
    if (isObject(details)) Object.assign(message, details)
  }
  return [message]
}

function writeCall({ id, name, arguments: input, opaque, extras }: ToolCallPart, upstream: Upstream): JsonObject {
  return {
    ...extras?.[FORMAT],
    ...(upstream.accepts(opaque) && opaque.data),
    id,
    type: 'function',
    // Chat templates parse the arguments, and fail the whole request on those that a model wrote wrong.
    function: { name, arguments: parseObject(input) ? input : '{}' },
  }
}

function isContent(part: Part): part is ContentPart {
  return part.type === 'text' || part.type === 'image' || part.type === 'file' || part.type === 'foreign'
}

function writeContent(parts: readonly ContentPart[], upstream: Upstream, separator = '\n\n'): string | JsonObject[] {
  if (parts.every((part) => part.type === 'text' && !part.extras?.[FORMAT])) return textOf(parts, separator)
  return parts.map((part) => {
    if (part.type === 'foreign') return foreignValue(part, FORMAT, upstream)
    const extras = part.extras?.[FORMAT]
    if (part.type === 'text') return { ...extras, type: 'text', text: part.text }
    const url = mediaToUrl(part.media)
    if (part.type === 'image') {
      return { ...extras, type: 'image_url', image_url: { ...objectIn(extras?.image_url), url } }
    }
    if ('url' in part.media) throw cannotExpress('A document given by URL', upstream)
    return {
      ...extras,
      type: 'file',
      file: { ...objectIn(extras?.file), filename: part.name ?? 'document.pdf', file_data: url },
    }
  })
}

function writeTool(tool: Tool, upstream: Upstream): JsonObject {
  if (tool.type === 'foreign') return foreignValue(tool, FORMAT, upstream)
  const { name, description, parameters, strict, extras } = tool
  return {
    ...extras?.[FORMAT],
    type: 'function',
    function: { ...objectIn(extras?.[FORMAT]?.function), name, description, parameters, strict: strict || undefined },
  }
}

function writeToolChoice(choice: ToolChoice | undefined) {
  if (typeof choice !== 'object') return choice
  return 'name' in choice ? { type: 'function', function: { name: choice.name } } : undefined
}

function writeResponseFormat(format: ResponseFormat | undefined) {
  if (format?.type !== 'json_schema') return format && { type: 'json_object' }
  const { type, name = 'response', ...schema } = format
  return { type, json_schema: { name, ...schema } }
}

function writeSearchOptions({ search }: ServerTools, upstream: Upstream): JsonObject {
  if (!search) throw cannotExpress('A hosted fetch tool', upstream)
  if (search.domains?.allowed || search.domains?.blocked?.length) {
    throw cannotEnforce('A domain rule', upstream)
  }
  const location = search.location && { type: 'approximate', approximate: search.location }
  return { search_context_size: search.contextSize, user_location: location }
}
