import { StringDecoder } from 'node:string_decoder'
import type { EventSink } from '../../../../core/event.ts'
import { countIn, type JsonObject, objectIn, objectsIn, stringIn } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { ChatReply } from '../../chat-completions/wire.ts'
import { parseEvent, readStream } from '../../read-reply.ts'
import { connectionError } from '../../upstream-errors.ts'

/** Each call comes whole, so a line is read as a `message` and not as a `delta`. */
function toChatReply(line: JsonObject): ChatReply {
  if (line.error) return line
  const { content, thinking, tool_calls } = objectIn(line.message)
  const calls = objectsIn(tool_calls).map(({ id, function: called }) => {
    const { name, arguments: input } = objectIn(called)
    return { id: stringIn(id), function: { name: stringIn(name), arguments: stringIn(input) ?? objectIn(input) } }
  })
  const message = { content: stringIn(content), reasoning: thinking, tool_calls: calls }
  if (!line.done) return { choices: [{ message }] }
  return {
    choices: [{ message, finish_reason: stringIn(line.done_reason) ?? 'stop' }],
    usage: { prompt_tokens: countIn(line.prompt_eval_count), completion_tokens: countIn(line.eval_count) },
  }
}

/** Reads a reply, which is one JSON object on each line, as Chat Completions chunks. */
export async function readChunks(
  reply: HttpReply,
  onChunk: (chunk: ChatReply) => void,
  consumer: Pick<EventSink, 'drained'>,
  signal: AbortSignal,
): Promise<void> {
  const decoder = new StringDecoder()
  const read = (line: string) => line.trim() && onChunk(toChatReply(parseEvent(line)))
  let unfinished = ''
  try {
    await readStream(reply, (bytes) => {
      const lines = decoder.write(bytes).split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      for (const line of lines) read(line)
      return consumer.drained()
    })
    read(unfinished)
  } catch (error) {
    throw connectionError(error, signal)
  }
}
