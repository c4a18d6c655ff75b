import type { IncomingHttpHeaders } from 'node:http'
import { type Message, textOf } from '../../../../core/message.ts'
import type { ReasoningSettings, ResponseFormat, TurnRequest } from '../../../../core/request.ts'
import type { ServerTools } from '../../../../core/tool.ts'
import { invalidField } from '../../parse-request.ts'
import { FORMAT, type GenerateRequest } from '../wire.ts'
import { toJsonSchema } from './json-schema.ts'
import { readTools } from './read-tools.ts'

type GenerationConfig = NonNullable<GenerateRequest['generationConfig']>

/** These add to the reply something that a multi-round turn, or another format, cannot carry. */
const PASS_THROUGH_ONLY = ['responseLogprobs', 'speechConfig', 'imageConfig', 'responseFormat']
const BLOCKS_NOTHING: unknown[] = ['BLOCK_NONE', 'OFF']

const passthroughOnly = (field: string) =>
  invalidField(`generationConfig.${field}`, 'is served only when the request passes through to a Gemini model')

export function readRequest(
  wire: GenerateRequest,
  messages: Message[],
  serverTools: ServerTools,
  stream: boolean,
): TurnRequest {
  const { model, contents, systemInstruction, tools, toolConfig, safetySettings, generationConfig = {}, ...rest } = wire
  const { maxOutputTokens, temperature, topP, stopSequences, candidateCount = 1, ...options } = generationConfig
  const { responseMimeType, responseSchema, responseJsonSchema, responseModalities = [], ...hints } = options
  const refused = candidateCount > 1 ? 'candidateCount' : PASS_THROUGH_ONLY.find((field) => hints[field])
  if (refused) throw passthroughOnly(refused)
  if (responseModalities.some((kind) => kind.toUpperCase() !== 'TEXT')) throw passthroughOnly('responseModalities')
  const { functionCallingConfig, includeServerSideToolInvocations, ...toolOptions } = toolConfig ?? {}
  // Settings that only switch Google's filters off ask nothing of another model.
  const filters = safetySettings?.some(({ threshold }) => !BLOCKS_NOTHING.includes(threshold))
  const safety = { [filters ? 'safetySettings' : 'relaxedSafety']: safetySettings }
  return {
    messages,
    ...readTools(wire, serverTools),
    serverTools,
    maxOutputTokens,
    temperature,
    topP,
    stop: stopSequences,
    responseFormat: readResponseFormat(generationConfig),
    reasoning: readThinking(generationConfig),
    stream,
    atRoundLimit: 'answer',
    besideClientCall: 'run',
    callIdPrefix: 'call',
    store: wire.store ?? true,
    fetchesGivenUrls: serverTools.fetch?.extras !== undefined,
    extras: { [FORMAT]: { ...rest, ...safety, generationConfig: hints, toolConfig: toolOptions } },
  }
}

function readResponseFormat(config: GenerationConfig): ResponseFormat | undefined {
  const { responseMimeType: type, responseSchema, responseJsonSchema } = config
  if (type && type !== 'text/plain' && type !== 'application/json') throw passthroughOnly('responseMimeType')
  const schema = responseJsonSchema ?? (responseSchema && toJsonSchema(responseSchema))
  if (schema) return { type: 'json_schema', schema }
  return type === 'application/json' ? { type: 'json' } : undefined
}

/** A level is `adaptive`, which a model may go without: Gemini CLI sends one whatever the model. */
function readThinking({ thinkingConfig = {} }: GenerationConfig): ReasoningSettings | undefined {
  const { includeThoughts, thinkingBudget: budgetTokens, thinkingLevel: level } = thinkingConfig
  if (budgetTokens === 0) return { mode: 'off' }
  if (budgetTokens && budgetTokens > 0) return { mode: 'on', budgetTokens }
  if (level && !level.endsWith('UNSPECIFIED')) return { mode: 'adaptive', effort: level.toLowerCase() }
  return budgetTokens || includeThoughts ? { mode: 'adaptive' } : undefined
}

/**
 * Gemini CLI's two web tools are each a request with one built-in tool. It passes on whatever text comes back as if it
 * were from the web, so the tool must run whatever the model does.
 */
export function forGeminiCli(request: TurnRequest, headers: IncomingHttpHeaders): TurnRequest {
  const { search, fetch } = request.serverTools
  const [asked, ...more] = request.messages.filter(({ role }) => role !== 'system')
  const isCli = /GeminiCLI|geminicli/.test(headers['user-agent'] ?? '')
  if (!isCli || !fetch || !asked || more.length > 0 || request.tools.length > 0) return request
  return search
    ? { ...request, needsEvidence: true, toolChoice: { server: 'web_search' }, knownQuery: textOf(asked.parts) }
    : { ...request, needsEvidence: true, toolChoice: { server: 'fetch_url' } }
}
