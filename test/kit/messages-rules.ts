import { createHash } from 'node:crypto'

export const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))

const FIELDS =
  'model max_tokens messages system tools tool_choice thinking output_config temperature top_p top_k stop_sequences stream metadata context_management service_tier cache_control container'.split(
    ' ',
  )
const BLOCKS = {
  system: /^text$/,
  user: /^(text|image|document|search_result|tool_result)$/,
  assistant: /^(text|thinking|redacted_thinking|tool_use|server_tool_use|\w+_tool_result)$/,
}
const HOSTED = /^(web_search_(20250305|20260209|20260318)|web_fetch_(20250910|20260209|20260309|20260318))$/
const MAX_TOKENS = 64_000
export const SEALED = 'sealed-by-anthropic'
export const REDACTED = 'redacted-by-anthropic'

const digest = (value) =>
  createHash('sha256')
    .update(JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner)))
    .digest('base64url')

/** A signature covers its thinking and all that came before it, but not earlier thinking. */
export function signatureOf({ system, tools, messages }, thinking) {
  const turns = messages.map(({ content }) => blocksOf(content).filter(({ type }) => !type.endsWith('thinking')))
  return `${digest(thinking)}.${digest([blocksOf(system), tools ?? [], turns])}`
}

function blockFault(block, role, body, index) {
  if (!BLOCKS[role].test(block.type)) return `unexpected block ${block.type}`
  if (block.type === 'text' && !block.text?.trim()) return 'text content blocks must contain non-whitespace text'
  if (block.citations?.some?.(({ encrypted_index: seal = SEALED }) => seal !== SEALED)) return 'Invalid encrypted_index'
  if (block.type === 'tool_use' && (!/^[\w-]+$/.test(block.id) || typeof block.input !== 'object'))
    return 'bad tool_use'
  if (block.type === 'server_tool_use' && !/^srvtoolu_\w+$/.test(block.id)) return 'bad server_tool_use id'
  if (block.type === 'redacted_thinking' && block.data !== REDACTED) return 'Invalid `data` in `redacted_thinking`'
  if (block.type === 'web_search_tool_result' && block.content.some?.((hit) => hit.encrypted_content !== SEALED))
    return 'Invalid encrypted_content'
  if (block.type !== 'thinking') return undefined
  if (!block.signature?.startsWith(digest(block.thinking))) return 'Invalid `signature` in `thinking` block'
  const expected = signatureOf({ ...body, messages: body.messages.slice(0, index) }, block.thinking)
  return block.signature === expected ? undefined : 'this `thinking` block is bound to a different conversation'
}

function historyFault(body) {
  const { messages } = body
  if (messages[0]?.role !== 'user') return 'the first message must use the "user" role'
  const ids = messages.flatMap(({ content }) => blocksOf(content).flatMap(({ id }) => id ?? []))
  if (new Set(ids).size < ids.length) return '`tool_use` ids must be unique'
  let waiting = []
  for (const [index, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content)
    if (blocks.length === 0) return `messages.${index}: content must not be empty`
    const fault = blocks.map((block) => blockFault(block, role, body, index)).find(Boolean)
    if (fault) return `messages.${index}: ${fault}`
    const results = blocks.filter(({ type }) => type === 'tool_result')
    const leading = blocks.slice(0, waiting.length).map(({ tool_use_id: id }) => id)
    if (results.length !== waiting.length || waiting.some((id) => !leading.includes(id)))
      return `messages.${index}: each \`tool_use\` needs its \`tool_result\` at the start of the next message`
    waiting = blocks.flatMap(({ type, id }) => (type === 'tool_use' ? [id] : []))
  }
  return waiting.length > 0 ? '`tool_use` ids were found without `tool_result` blocks' : undefined
}

function toolFault({ tools = [], tool_choice: choice }) {
  const names = tools.map(({ name }) => name)
  if (names.some((name) => !/^[\w-]{1,128}$/.test(name)) || new Set(names).size < names.length) return 'bad tool name'
  if (tools.some(({ type, input_schema: schema }) => (type ? !HOSTED.test(type) : schema?.type !== 'object')))
    return 'bad tool'
  if (tools.some((tool) => tool.allowed_domains && tool.blocked_domains)) return 'both domain lists are given'
  if (choice && tools.length === 0) return 'tool choice needs tools'
  return choice?.type === 'tool' && !names.includes(choice.name) ? 'tool choice names no tool' : undefined
}

function thinkingFault({ thinking, max_tokens, tool_choice: choice, temperature = 1, messages }) {
  if (thinking?.type !== 'enabled') return undefined
  if (thinking.budget_tokens < 1024 || thinking.budget_tokens >= max_tokens) return 'bad thinking.budget_tokens'
  if (choice?.type === 'any' || choice?.type === 'tool') return 'Thinking may not be enabled when tool use is forced'
  if (temperature !== 1) return 'sampling is fixed when thinking is enabled'
  const asked = messages.findLastIndex(
    ({ role, content }) => role === 'user' && blocksOf(content)[0].type !== 'tool_result',
  )
  const opening = blocksOf(messages.slice(asked).find(({ role }) => role === 'assistant')?.content)[0]
  return opening && !opening.type.endsWith('thinking') ? 'Expected `thinking` or `redacted_thinking`' : undefined
}

/** What Anthropic would refuse in this request. */
export function faultIn(body, headers) {
  if (!headers['anthropic-version']) return 'anthropic-version: header is required'
  const unknown = Object.keys(body).find((field) => !FIELDS.includes(field))
  if (unknown) return `${unknown}: Extra inputs are not permitted`
  if (!(body.max_tokens >= 1)) return 'max_tokens: Field required'
  if (body.max_tokens > MAX_TOKENS)
    return `max_tokens: ${body.max_tokens} > ${MAX_TOKENS}, which is the maximum allowed`
  if (body.temperature > 1) return 'sampling is out of range'
  return toolFault(body) ?? historyFault(body) ?? thinkingFault(body)
}
