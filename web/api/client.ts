import { createParser } from 'eventsource-parser'
import { strings } from '../i18n/strings.ts'
import type { ChatRequest, Chunk, Refusal } from './types.ts'

export class Failure extends Error {
  readonly code: string | undefined
  /** The words and code are the model's server's, not the gateway's. */
  readonly upstream: boolean
  readonly masked: string[]
  readonly status: number | undefined

  constructor(message: string, { code, upstream, masked = [] }: Refusal['error'] = {}, status?: number) {
    super(message)
    this.code = code ?? undefined
    this.upstream = upstream ?? false
    this.masked = masked
    this.status = status
  }
}

export const asFailure = (error: unknown) => (error instanceof Failure ? error : new Failure(strings.unreachable))

export const API_URL = new URL('v1', location.href).href

export interface Api {
  get<Reply>(path: string, signal: AbortSignal): Promise<Reply>
  post<Reply>(path: string, body: object, signal: AbortSignal): Promise<Reply>
  chat(request: ChatRequest, onChunk: (chunk: Chunk) => void, signal: AbortSignal): Promise<void>
}

export function createApi(key: string): Api {
  async function send(path: string, body: object | undefined, signal: AbortSignal): Promise<Response> {
    // An HTTP header cannot hold other characters, so such a key is never valid.
    if (/[^ -~]/.test(key)) throw new Failure(strings.wrongKey, { code: 'invalid_api_key' })
    const response = await fetch(API_URL + path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...(key && { 'x-api-key': key }) },
      body: body && JSON.stringify(body),
      signal,
    })
    if (response.ok) return response
    // A proxy in between may answer with a page of its own.
    const { error }: Refusal = await response.json().catch(() => ({}))
    throw new Failure(error?.message ?? strings.httpError(response.status), error, response.status)
  }

  return {
    get: async (path, signal) => (await send(path, undefined, signal)).json(),
    post: async (path, body, signal) => (await send(path, body, signal)).json(),
    async chat(request, onChunk, signal) {
      let ended = false
      const parser = createParser({
        onEvent({ data }) {
          ended = data === '[DONE]'
          if (ended) return
          const chunk: Chunk = JSON.parse(data)
          if (chunk.error) throw new Failure(chunk.error.message ?? strings.cutOff, chunk.error)
          onChunk(chunk)
        },
      })
      const { body } = await send('/chat/completions', request, signal)
      await body
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
      if (!ended) throw new Failure(strings.cutOff)
    },
  }
}
