import type { Format } from '../../core/message.ts'
import { chatCompletions } from './chat-completions/descriptor.ts'
import { converse } from './converse/descriptor.ts'
import type { FormatDescriptor } from './descriptor.ts'
import { gemini } from './gemini/descriptor.ts'
import { messages } from './messages/descriptor.ts'
import { ollamaChat } from './ollama-chat/descriptor.ts'
import { responses } from './responses/descriptor.ts'

const REGISTRY = [chatCompletions, responses, messages, gemini, converse, ollamaChat]

export const FORMATS: readonly FormatDescriptor[] = REGISTRY
export const FORMAT_NAMES = REGISTRY.map(({ name }) => name)
export type FormatName = (typeof FORMAT_NAMES)[number]

export function formatOf(name: Format): FormatDescriptor {
  const format = FORMATS.find((format) => format.name === name)
  if (!format) throw new Error(`The format ${name} is not registered.`)
  return format
}

/** The format that a word in a model's name, or LiteLLM's `mode`, selects. */
export function formatSelectedBy(word: string | undefined): Format | undefined {
  return FORMATS.find(({ name, inModelName }) => name === word && inModelName === 'selects')?.name
}
