import { frameOf } from '../../test/kit/converse-model.ts'

const WORDS = Array.from({ length: 200 }, (_, n) => `word${n} `)
const SSE = 'text/event-stream'
const named = (event: { type: string }) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

export function chatStream(words: string[], calls?: object[]): string[] {
  const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1_800_000_000, model: 'm' }
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    choices: [{ index: 0, delta, finish_reason }],
  })
  const chunks = [
    chunk({ role: 'assistant', content: '', tool_calls: calls }),
    ...words.map((content) => chunk({ content })),
    chunk({}, calls ? 'tool_calls' : 'stop'),
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: words.length } },
  ]
  return [...chunks.map((each) => `data: ${JSON.stringify({ ...head, ...each })}\n\n`), 'data: [DONE]\n\n']
}

function messagesStream(): string[] {
  const usage = { input_tokens: 100, output_tokens: WORDS.length }
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'm', content: [], usage }
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...WORDS.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn', stop_sequence: null }, usage },
    { type: 'message_stop' },
  ].map(named)
}

function responsesStream(): string[] {
  const text = WORDS.join('')
  const part = { type: 'output_text', text, annotations: [] }
  const item = { id: `msg_${'0'.repeat(48)}`, type: 'message', role: 'assistant', status: 'completed', content: [part] }
  const at = { item_id: item.id, output_index: 0, content_index: 0 }
  const response = { id: 'resp_1', object: 'response', model: 'm', status: 'in_progress', output: [] }
  const usage = { input_tokens: 100, output_tokens: WORDS.length }
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.added', output_index: 0, item: { ...item, status: 'in_progress', content: [] } },
    { type: 'response.content_part.added', ...at, part: { ...part, text: '' } },
    ...WORDS.map((delta) => ({ type: 'response.output_text.delta', ...at, delta, logprobs: [] })),
    { type: 'response.output_text.done', ...at, text },
    { type: 'response.content_part.done', ...at, part },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { ...response, status: 'completed', output: [item], usage } },
  ].map((event, sequence_number) => named({ ...event, sequence_number }))
}

const converseStream = (): Buffer[] =>
  [
    { messageStart: { role: 'assistant' } },
    ...WORDS.map((text) => ({ contentBlockDelta: { contentBlockIndex: 0, delta: { text }, p: 'abcdefghijklmnop' } })),
    { contentBlockStop: { contentBlockIndex: 0 } },
    { messageStop: { stopReason: 'end_turn' } },
    { metadata: { usage: { inputTokens: 100, outputTokens: WORDS.length } } },
  ].map(frameOf)

/** An answer of 200 tokens in each upstream format, one frame an event. */
export const STREAMS = {
  chat: { type: SSE, frames: chatStream(WORDS) },
  messages: { type: SSE, frames: messagesStream() },
  responses: { type: SSE, frames: responsesStream() },
  converse: { type: 'application/vnd.amazon.eventstream', frames: converseStream() },
}
