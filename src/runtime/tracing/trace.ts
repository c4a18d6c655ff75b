import type { Usage } from '../../core/event.ts'

/** One request's spans. No method takes a prompt, a query, a URL or a person. */
export interface Trace {
  /** Names the model of the rounds that follow. */
  useModel(model: string, provider: string | undefined): void
  round<T>(work: () => Promise<T>, usageOf: (result: T) => Usage | undefined): Promise<T>
  toolCall<T>(tool: string, work: () => Promise<T>): Promise<T>
  end(outcome: { status: number; key: string | undefined; error: string | undefined }): void
}

export interface TracedRequest {
  id: string
  method: string
  route: string
  /** For `traceparent` and `tracestate`. */
  headers: Record<string, string | string[] | undefined>
}

export interface Tracing {
  start(request: TracedRequest): Trace
  /** Sends the spans that are waiting. */
  close(): Promise<void>
}

export function tracedRound<T>(
  trace: Trace | undefined,
  work: () => Promise<T>,
  usageOf: (result: T) => Usage | undefined,
): Promise<T> {
  return trace ? trace.round(work, usageOf) : work()
}

export function tracedToolCall<T>(trace: Trace | undefined, tool: string, work: () => Promise<T>): Promise<T> {
  return trace ? trace.toolCall(tool, work) : work()
}
