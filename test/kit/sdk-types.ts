import { execFile } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { scratch } from './scratch.ts'

const MODULES = resolve(import.meta.dirname, '../../node_modules')

/** What each format sends on the wire, in the types of its official SDK. */
const TYPES = `
import type * as Messages from '@anthropic-ai/sdk/resources/messages/messages'
import type * as Bedrock from '@aws-sdk/client-bedrock-runtime'
import type * as Google from '@google/genai'
import type * as Chat from 'openai/resources/chat/completions/completions'
import type * as Responses from 'openai/resources/responses/responses'

/** In JSON, an enum is its value and bytes are Base64. */
type Json<T> = T extends Uint8Array ? string : T extends string ? \`\${T}\` : T extends (infer Item)[] ? Json<Item>[]
  : T extends object ? { [Key in keyof T]: Json<T[Key]> } : T

/** The SDK's class also has getters, which are not sent. */
type GeminiReply = Json<Pick<Google.GenerateContentResponse,
  'candidates' | 'createTime' | 'modelVersion' | 'promptFeedback' | 'responseId' | 'usageMetadata'>>

/** The type of a chunk lacks the annotations that a message has. */
type AnnotatedChoice = Chat.ChatCompletionChunk.Choice & { delta: Pick<Chat.ChatCompletionMessage, 'annotations'> }

interface Wire {
  'chat request': Chat.ChatCompletionCreateParams
  'chat reply': Chat.ChatCompletion
  'chat event': Omit<Chat.ChatCompletionChunk, 'choices'> & { choices: AnnotatedChoice[] }
  'responses request': Responses.ResponseCreateParams
  // The SDK adds output_text.
  'responses reply': Omit<Responses.Response, 'output_text'>
  'responses event': WithoutText<Responses.ResponseStreamEvent>
  'messages request': Messages.MessageCreateParams
  'messages reply': Messages.Message
  'messages event': Messages.RawMessageStreamEvent
  // The model is in the path.
  'converse request': Json<Omit<Bedrock.ConverseStreamRequest, 'modelId'>>
  // The SDK spreads its config over these fields.
  'gemini request': Json<Pick<Google.GenerateContentConfig, 'toolConfig' | 'safetySettings' | 'cachedContent'> & {
    contents: Google.Content[]
    systemInstruction?: Google.Content
    tools?: Google.Tool[]
    generationConfig?: Google.GenerationConfig
  }>
  'gemini reply': GeminiReply
  'gemini event': GeminiReply
}
type WithoutText<Event> = Event extends { response: unknown }
  ? Omit<Event, 'response'> & { response: Wire['responses reply'] } : Event
`

const compilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  module: 'preserve',
  lib: ['es2022'],
  types: [],
}

/**
 * Compiles each sample, `{ type, value }`, as a literal of the SDK's type, so that a missing field, a wrong value and
 * an unknown field are all errors. `type` is a key of `Wire` above. Gives the samples that fail, with their `error`.
 */
export async function typeErrors(samples) {
  const lines = samples.map(({ type, value }, index) => `const _${index}: Wire['${type}'] = ${JSON.stringify(value)}`)
  const folder = scratch({
    'samples.ts': lines.join('\n') + TYPES,
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['samples.ts'] }),
  })
  symlinkSync(MODULES, join(folder, 'node_modules'), 'junction')
  const args = [join(MODULES, 'typescript/bin/tsc'), '--pretty', 'false', '--singleThreaded']
  const { failure, output } = await new Promise((done) =>
    execFile(process.execPath, args, { cwd: folder }, (failure, output) => done({ failure, output })),
  )
  if (!failure) return []
  return output.split(/\n(?=\S)/).map((error) => {
    const sample = samples[/^samples\.ts\((\d+),/.exec(error)?.[1] - 1]
    if (!sample) throw new Error(`The compiler failed: ${error || failure.message}`)
    return { ...sample, error }
  })
}
