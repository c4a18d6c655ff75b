import { parseObject } from '../../../../core/json.ts'
import type { Message, Part, ReasoningPart, ToolCallPart, ToolResultPart } from '../../../../core/message.ts'
import type { Upstream } from '../../called-format.ts'
import { withFailureSaid } from '../../failed-result.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { UniqueNames, wireName } from '../../wire-names.ts'
import type { Block, WireMessage } from '../wire.ts'
import { cachePointFor } from './cache-points.ts'
import type { ConverseCapabilities } from './capabilities.ts'
import { writeMedia } from './write-media.ts'

/** A placeholder for where Converse requires text and the client sent none. */
const NO_TEXT = '(no text)'

/**
 * Follows Converse's rules: the user first, alternating roles, results before any text, and nothing blank.
 * Tool blocks are refused without a `toolConfig`, so without `hasTools` earlier calls are written as user text.
 */
export function writeMessages(
  history: readonly Message[],
  hasTools: boolean,
  supports: ConverseCapabilities,
  upstream: Upstream,
): { system: Block[]; messages: WireMessage[] } {
  const writePart = partWriter(hasTools, supports, upstream)
  const system: Block[] = []
  const messages: WireMessage[] = []
  for (const { role, parts, extras } of history) {
    const blocks = parts.flatMap(writePart)
    if (!blocks.some(isContent)) {
      if (role === 'user' && messages.at(-1)?.role !== role) messages.push({ role, content: [] })
      continue
    }
    blocks.push(...cachePointFor(extras, supports))
    // Later system text becomes user text in the same position. Moving it would invalidate the prefix cache.
    const leads = role === 'system' && supports.system && !messages.some((message) => message.role === 'assistant')
    const speaker = role === 'assistant' ? role : 'user'
    const last = messages.at(-1)
    if (leads && blocks.every((block) => block.text ?? block.cachePoint)) system.push(...blocks)
    else if (last?.role === speaker) for (const block of blocks) last.content.push(block)
    else messages.push({ role: speaker, content: blocks })
  }
  if (messages[0]?.role !== 'user') messages.unshift({ role: 'user', content: [] })
  for (const message of messages) if (message.role === 'user') message.content = userContent(message.content, supports)

  const prefill = messages.at(-1)?.role === 'assistant' ? messages.at(-1)?.content.at(-1) : undefined
  if (prefill?.text) prefill.text = prefill.text.trimEnd()
  return { system, messages }
}

const isContent = (block: Block) => !block.cachePoint && !block.reasoningContent

function userContent(blocks: Block[], supports: ConverseCapabilities): Block[] {
  const lastResult = blocks.findLastIndex((block) => block.toolResult)
  const head = blocks.slice(0, lastResult + 1)
  const results = head.filter((block) => block.toolResult ?? block.cachePoint)
  const rest = [...head.filter((block) => !block.toolResult && !block.cachePoint), ...blocks.slice(lastResult + 1)]
  const needsText = !rest.some((block) => block.text) && (blocks.length === 0 || rest.some((block) => block.document))
  if (needsText) rest.unshift({ text: NO_TEXT })
  const holder = blocks[lastResult]?.toolResult?.content
  if (supports.textBesideResults || !holder) return [...results, ...rest]
  holder.push(...rest.filter(isContent))
  return results
}

function partWriter(hasTools: boolean, supports: ConverseCapabilities, upstream: Upstream) {
  const ids = new UniqueNames()
  const documents = new UniqueNames()
  /** The latest call with each id, and the id that was sent for it. Other servers reuse ids such as `call_0`. */
  const calls = new Map<string, { call: ToolCallPart; toolUseId: string }>()

  function write(part: Part): Block[] {
    const blocks = blocksOf(part)
    return 'extras' in part ? [...blocks, ...cachePointFor(part.extras, supports)] : blocks
  }

  function blocksOf(part: Part): Block[] {
    switch (part.type) {
      case 'text':
        return part.text.trim() ? [{ text: part.text }] : []
      case 'image':
      case 'file':
        return [writeMedia(part, documents, upstream)]
      case 'reasoning':
        return writeReasoning(part)
      case 'tool_call':
        return writeCall(part)
      case 'tool_result':
        return writeResult(part)
      case 'foreign':
        throw cannotExpress(part.name, upstream)
      default:
        // Nova does not reveal the results of its own searches, so only its answer can be sent back.
        return []
    }
  }

  function writeReasoning({ text, opaque }: ReasoningPart): Block[] {
    if (!supports.signatures || !upstream.accepts(opaque)) return []
    const { signature, redacted } = opaque.data
    if (typeof redacted === 'string') return [{ reasoningContent: { redactedContent: redacted } }]
    return typeof signature === 'string' ? [{ reasoningContent: { reasoningText: { text, signature } } }] : []
  }

  function writeCall(call: ToolCallPart): Block[] {
    const toolUseId = wireName(ids.take(call.id))
    calls.set(call.id, { call, toolUseId })
    if (!hasTools) return []
    return [{ toolUse: { toolUseId, name: wireName(call.name), input: parseObject(call.arguments) ?? {} } }]
  }

  function writeResult(result: ToolResultPart): Block[] {
    const { callId, isError } = result
    const { richResults } = supports
    const content = richResults || !hasTools ? result.content : withFailureSaid(result)
    const { call, toolUseId = wireName(callId) } = calls.get(callId) ?? {}
    const blocks = content.flatMap((part) => blocksOf(part))
    const points = content.flatMap((part) => ('extras' in part ? cachePointFor(part.extras, supports) : []))
    if (!hasTools) {
      const title = `${isError ? 'Failure' : 'Result'} of ${call ? `${call.name} ${call.arguments}` : 'a tool call'}:`
      return [{ text: title }, ...blocks, ...points]
    }
    const inside = richResults ? blocks : blocks.filter((block) => block.text)
    const beside = richResults ? [] : blocks.filter((block) => !block.text)
    const status = isError && richResults ? 'error' : undefined
    const toolResult = { toolUseId, content: inside.length > 0 ? inside : [{ text: NO_TEXT }], status }
    return [{ toolResult }, ...beside, ...points]
  }

  return write
}
