import { isObject, type JsonObject, objectsIn, stringIn } from '../core/json.ts'
import type { Message } from '../core/message.ts'

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return isObject(value) || Array.isArray(value) ? Object.values(value).flatMap(stringsIn) : []
}

/**
 * The text of a conversation in any served format, with no check of its shape: what the user typed, the system prompt,
 * and all the rest as the assistant's.
 */
export function roughMessages({ messages, input, contents }: JsonObject): Message[] {
  const said = (role: Message['role'], texts: string[]): Message => ({
    role,
    parts: [{ type: 'text', text: texts.join('\n') }],
  })
  return objectsIn(messages ?? input ?? [contents].flat()).flatMap((item) => {
    if (item.role === 'system' || item.role === 'developer') return said('system', stringsIn(item.content))
    if (item.role !== 'user') return said('assistant', stringsIn(item))
    const blocks = objectsIn(item.content ?? [item.parts].flat())
    const typed = [item.content, ...blocks.map(({ text }) => text)].flatMap((text) => stringIn(text) ?? [])
    return [
      said('user', typed),
      said('assistant', stringsIn(blocks.filter(({ type, text }) => type === 'tool_result' || !(type || text)))),
    ]
  })
}
