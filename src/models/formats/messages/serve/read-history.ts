import { isObject, objectIn, stringIn } from '../../../../core/json.ts'
import type { Message, Part, ReasoningPart, ServerCallPart, TextPart } from '../../../../core/message.ts'
import type { Citation } from '../../../../core/source.ts'
import type { ServerToolName } from '../../../../core/tool.ts'
import { isMintedCallId } from '../../../../runtime/ids.ts'
import { isSeal, type SessionStore } from '../../../../runtime/store/session-store.ts'
import { checkCallPairs } from '../../call-pairs.ts'
import { extrasOf, invalidField, parseRequest } from '../../parse-request.ts'
import { restoreCalls } from '../../stored-calls.ts'
import { readCitation, readServerCall, readServerResult, serverToolOf, WIRE_NAMES } from '../server-blocks.ts'
import {
  type Block,
  blocksIn,
  FORMAT,
  type Prompt,
  RedactedBlock,
  ServerResultBlock,
  TextBlock,
  ThinkingBlock,
  ToolUseBlock,
  type WireMessage,
} from '../wire.ts'
import { type ContentTracker, readBlock, readContent, readUserContent } from './read-content.ts'
import { declaresType } from './read-tools.ts'
import type { ShownSources } from './shown-sources.ts'
import {
  type CallState,
  type CitationState,
  isOwnServerId,
  type ThinkingState,
  unpackResult,
  wireIdOf,
  writtenTextId,
} from './turn-state.ts'

/** Claude Code's first system block. It differs in each conversation, which would defeat a prefix cache. */
const BILLING = 'x-anthropic-billing-header:'

const sealed = (value: unknown): value is string => typeof value === 'string' && isSeal(value)

function isOurs(block: Block): boolean {
  if (block.type === 'text') return blocksIn(block.citations).some((each) => sealed(each.encrypted_index))
  if (block.type === 'web_search_tool_result')
    return blocksIn(block.content).some((hit) => sealed(hit.encrypted_content))
  return isOwnServerId(block.id) || isMintedCallId(block.id) || sealed(block.signature ?? block.data)
}

export function hasGatewayState({ role, content }: WireMessage): boolean {
  return role === 'assistant' && typeof content !== 'string' && content.some(isOurs)
}

/** Rebuilds the conversation that the model saw, from the client's blocks, their seals and the store. */
export class HistoryReader {
  readonly loaded = new Set<unknown>()
  readonly #wire: Prompt
  readonly #sessionStore: SessionStore
  readonly #shown: ShownSources
  readonly #tracker: ContentTracker
  readonly #declaresCode: boolean
  /** By the call's id on the wire. */
  readonly states = new Map<unknown, CallState>()
  readonly #unanswered = new Map<unknown, ServerCallPart>()
  /** Answer text, as the client sent it, whose citation markers may have been removed or made into links. */
  readonly #runs = new Map<TextPart, { conversationId: string; shown: string }>()

  constructor(wire: Prompt, sessionStore: SessionStore, shown: ShownSources) {
    this.#wire = wire
    this.#sessionStore = sessionStore
    this.#shown = shown
    this.#declaresCode = declaresType(wire, 'code_execution')
    this.#tracker = { loaded: this.loaded, onDocument: () => shown.addDocument() }
  }

  async read(): Promise<Message[]> {
    await this.#findStates()
    const system = readContent(this.#wire.system || undefined, 'system', this.#tracker).filter(
      (part) => part.type !== 'text' || !part.text.startsWith(BILLING),
    )
    const messages: Message[] = system.length > 0 ? [{ role: 'system', parts: system }] : []
    this.#wire.messages.forEach(({ role, content, ...rest }, index) => {
      const at = `messages[${index}].content`
      if (role === 'user' && Array.isArray(content) && content.length === 0) throw invalidField(at, 'must not be empty')
      const parts = role === 'assistant' ? this.#readTurn(content, at) : readUserContent(content, at, this.#tracker)
      if (role === 'user' && parts[0]?.type !== 'tool_result') this.#unanswered.clear()
      messages.push({ role, parts, ...extrasOf(FORMAT, rest) })
    })
    checkCallPairs(messages, 'messages', {
      noCall: (id) => `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}`,
      noResult: (id) => `\`tool_use\` ids were found without \`tool_result\` blocks: ${id}`,
    })
    this.#checkPendingCalls()
    await Promise.all([restoreCalls(messages, this.#sessionStore), this.#restoreRuns()])
    return messages
  }

  async #findStates() {
    const ids: string[] = []
    for (const { role, content } of this.#wire.messages) {
      if (role !== 'assistant' || typeof content === 'string') continue
      for (const block of content) {
        if (block.type === 'server_tool_use' && isOwnServerId(block.id)) ids.push(block.id)
        if (block.type === 'web_search_tool_result') this.#openResults(block)
      }
    }
    const missing = ids.filter((id) => !this.states.has(id))
    const stored = missing.length > 0 ? await this.#sessionStore.getMany(missing, { optional: true }) : undefined
    stored?.forEach((state, index) => {
      if (state) this.states.set(missing[index], state as CallState)
    })
  }

  #openResults({ tool_use_id: id, content }: Block) {
    for (const { encrypted_content: seal } of blocksIn(content)) {
      // If the id is ours, a value without the seal prefix was tampered with, and must fail to open.
      if (typeof seal !== 'string' || !(isSeal(seal) || isOwnServerId(id))) continue
      const state = this.#sessionStore.open(seal)
      if (!isObject(state) || !state.call) continue
      const opened = state as unknown as CallState
      if (isOwnServerId(id) && wireIdOf(opened.call) !== id)
        throw invalidField('messages', `the \`encrypted_content\` under ${id} belongs to another search`)
      this.states.set(id, opened)
    }
  }

  #readTurn(content: WireMessage['content'], at: string): Part[] {
    const parts: Part[] = []
    const blocks: Block[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content
    const isOwn = blocks.some((block) => isOwnServerId(block.id))
    blocks.forEach((block, index) => {
      const here = `${at}[${index}]`
      const tool = this.#serverToolOf(block)
      if (block.type === 'text') this.#addText(parts, block, here, isOwn)
      else if (block.type === 'tool_use') parts.push(this.#readCall(block, here))
      else if (block.type === 'thinking' || block.type === 'redacted_thinking')
        parts.push(this.#readThinking(block, here))
      else if (!tool) parts.push(...readBlock(block, here, this.#tracker))
      else if (block.type === 'server_tool_use') this.#addServerCall(parts, block, tool, here)
      else parts.push(this.#readServerResult(block, here))
    })
    return parts
  }

  /** Blocks from Anthropic's own code execution tool are not treated as `filter_sources` calls. */
  #serverToolOf(block: Block): ServerToolName | undefined {
    const tool = serverToolOf(block)
    if (tool !== 'filter_sources' || isOwnServerId(block.id ?? block.tool_use_id)) return tool
    return this.#declaresCode ? undefined : tool
  }

  /** The reply was split into one block per claim. This joins adjacent blocks again and restores their markers. */
  #addText(parts: Part[], block: Block, at: string, isOwn: boolean) {
    const { type, text, citations: given, parsed_output, ...rest } = parseRequest(TextBlock, block, at)
    const citations: Citation[] = []
    let written = text
    for (const citation of given ?? []) {
      const index = stringIn(citation.encrypted_index)
      if (index && (isOwn || isSeal(index))) {
        const state = objectIn(this.#sessionStore.open(index)) as CitationState
        written += state.marker ?? ''
        if (state.citation) citations.push(state.citation)
      } else if (!this.#shown.firstFetchId || citation.type !== 'char_location')
        citations.push(readCitation(citation, FORMAT))
    }
    const last = parts.at(-1)
    const joins = last?.type === 'text' && !last.citations && !last.extras && citations.length === 0
    const part: TextPart = joins ? last : { type: 'text', text: '', ...(citations.length > 0 && { citations }) }
    if (!joins) parts.push(part)
    Object.assign(part, { text: part.text + written }, extrasOf(FORMAT, rest))
    const { conversationId } = this.#shown
    if (conversationId) this.#runs.set(part, { conversationId, shown: (this.#runs.get(part)?.shown ?? '') + text })
  }

  async #restoreRuns() {
    // After searches alone, only a link or JSON has stored text. Other turns need no store.
    const runs = [...this.#runs].filter(([, { shown }]) => this.#shown.firstFetchId || /\]\(|^\s*[{["`]/.test(shown))
    if (runs.length === 0) return
    const stored = await this.#sessionStore.getMany(
      runs.map(([, run]) => writtenTextId(run.conversationId, run.shown)),
      { optional: true },
    )
    runs.forEach(([part], index) => {
      const written = stored[index]
      if (typeof written === 'string') part.text = written
    })
  }

  #readCall(block: Block, at: string): Part {
    const { type, id, name, input, caller, ...rest } = parseRequest(ToolUseBlock, block, at)
    if (isObject(caller) && caller.type !== 'direct') rest.caller = caller
    this.loaded.add(name)
    return { type: 'tool_call', id, name, arguments: JSON.stringify(input), ...extrasOf(FORMAT, rest) }
  }

  #readThinking(block: Block, at: string): ReasoningPart {
    const isRedacted = block.type === 'redacted_thinking'
    const { thinking: text, signature } = isRedacted
      ? { thinking: '', signature: parseRequest(RedactedBlock, block, at).data }
      : parseRequest(ThinkingBlock, block, at)
    if (!signature) return { type: 'reasoning', text }
    if (isSeal(signature)) {
      const state = objectIn(this.#sessionStore.open(signature)) as ThinkingState
      return { type: 'reasoning', text: state.text ?? text, opaque: state.opaque }
    }
    const data = isRedacted ? { redacted: signature } : { signature }
    return { type: 'reasoning', text, opaque: { issuer: FORMAT, data } }
  }

  #addServerCall(parts: Part[], block: Block, tool: ServerToolName, at: string) {
    const { id } = parseRequest(ToolUseBlock, block, at)
    const state = this.states.get(id)
    const call = state?.call ?? readServerCall(block, tool, isOwnServerId(id) ? undefined : FORMAT)
    if (state?.reasoning)
      parts.splice(parts.findLastIndex(({ type }) => type === 'server_result') + 1, 0, ...state.reasoning)
    parts.push(call)
    this.#unanswered.set(id, call)
  }

  #readServerResult(block: Block, at: string): Part {
    const { tool_use_id: id } = parseRequest(ServerResultBlock, block, at)
    const call = this.#unanswered.get(id)
    if (!call) throw invalidField(`${at}.tool_use_id`, 'no `server_tool_use` block before it waits for this result')
    this.#unanswered.delete(id)
    const isOwn = isOwnServerId(id)
    const shown = readServerResult(block, call, isOwn ? undefined : FORMAT)
    const packed = this.states.get(id)?.result
    const result = packed ? { ...unpackResult(packed), content: shown.content } : shown
    this.#shown.addResult(result, isOwn ? id : undefined)
    return result
  }

  #checkPendingCalls() {
    for (const [id, { tool }] of this.#unanswered) {
      const name = WIRE_NAMES[tool]
      if (!this.states.get(id)?.declared || declaresType(this.#wire, name)) continue
      throw invalidField('tools', `the call ${id} waits to be run, but no \`${name}\` tool was provided`)
    }
  }
}
