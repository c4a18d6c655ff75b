import { createParser } from 'eventsource-parser'
import { isObject, type JsonObject, parseObject } from '../../../core/json.ts'
import type { Endpoint } from '../endpoint.ts'
import type { EngineOptions } from '../engine.ts'
import { EngineFailure, unrecognised } from '../engine-failure.ts'
import { countryName, since } from '../query-syntax.ts'
import { textOf } from '../read-results.ts'

const MAX_HINTED_SITES = 20

/** Calls a tool of an anonymous MCP endpoint with one POST. A handshake would count against the free limit. */
export async function callKeylessTool(endpoint: Endpoint, name: string, input: JsonObject, signal: AbortSignal) {
  const reply = await endpoint.text({
    method: 'POST',
    fields: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } },
    headers: { accept: 'application/json, text/event-stream' },
    signal,
  })
  const { result, error } = parseObject(reply) ?? lastAnswer(reply)
  if (isObject(error)) throw noticeFailure(textOf(error.message))
  if (!isObject(result)) throw unrecognised()
  const blocks = Array.isArray(result.content) ? result.content.filter(isObject) : []
  const text = textOf(blocks.map((block) => block.text))
  if (result.isError) throw noticeFailure(text)
  return { text, structured: isObject(result.structuredContent) ? result.structuredContent : undefined }
}

function lastAnswer(events: string): JsonObject {
  let answer: JsonObject = {}
  const parser = createParser({
    onEvent({ data }) {
      const message = parseObject(data)
      if (message?.result || message?.error) answer = message
    },
  })
  parser.feed(`${events}\n\n`)
  return answer
}

/** A notice tells the model to pay or sign up, so its text is never passed on. */
export function noticeFailure(notice: string): EngineFailure {
  return /limit/i.test(notice)
    ? new EngineFailure('is rate limited (its free allowance is used up)', 'limited')
    : new EngineFailure('sent an error in place of results')
}

/** These tools take no filters, only a goal in plain words. */
export function objective(query: string, { recency, country, domains }: EngineOptions): string {
  const hints = [
    recency && `Prefer pages published since ${since(recency)?.slice(0, 10)}.`,
    country && `Prefer sources from ${countryName(country) ?? country}.`,
    domains?.allowed && `Use only these sites: ${domains.allowed.slice(0, MAX_HINTED_SITES).join(', ')}.`,
  ]
  return [query, ...hints.filter(Boolean)].join('\n')
}
