import type { ServerResponse } from 'node:http'
import type { DoornoteError } from '../../core/error.ts'
import type { Usage } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Core } from '../../gateway/core.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { Trace } from '../../runtime/tracing/trace.ts'
import type { KeyHistories } from '../mcp/key-histories.ts'
import type { Reservation } from './byte-budget.ts'

export class RequestContext {
  readonly startedAt = performance.now()
  /** The body, as UTF-8 with no byte order mark. */
  bytes: Buffer | undefined
  usage: Usage | undefined
  /** The model that was asked for, where the body does not name it. */
  model: string | undefined
  hasSearched = false
  /** Whether we closed the connection because the client read nothing. */
  wasCutOff = false
  error: DoornoteError | undefined
  /** Unset on a route that needs no key, and until the key is checked. */
  identified: Caller | undefined
  person: string | undefined
  trace: Trace | undefined
  readonly reservation: Reservation
  readonly #id: string
  #caller: Caller | undefined
  readonly #response: ServerResponse
  #controller: AbortController | undefined

  constructor(id: string, response: ServerResponse, reservation: Reservation) {
    this.#id = id
    this.reservation = reservation
    this.#response = response
  }

  get caller(): Caller {
    if (!this.identified) throw new Error('An open route has no caller.')
    this.#caller ??= this.identified.within({ requestId: this.#id, person: this.person, trace: this.trace })
    return this.#caller
  }

  /** Aborts when the client leaves. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController()
    if (this.#response.destroyed) this.leave()
    return this.#controller.signal
  }

  leave(): void {
    this.#controller?.abort()
  }
}

export interface RouteDependencies {
  core: Core
  sessionStoreOf(caller: Caller, store: boolean, onRead?: (length: number) => void): SessionStore
  mcpHistories: KeyHistories
  droppedLogLines(): number
  droppedAuditLines(): number
}

declare module 'fastify' {
  interface FastifyRequest {
    context: RequestContext
  }
  interface FastifyContextConfig {
    /** Served without a key. */
    open?: boolean
    /** The key may also come as Basic auth. */
    basicAuth?: boolean
    /** The key may also come in this field of a small body. The route then identifies its caller. */
    keyField?: string
    /** The body may be a form. */
    takesForm?: boolean
    /** A query parameter that may carry the key. */
    keyParameter?: string
    /** The route's own error shape. OpenAI's by default. */
    errorBody?: (error: DoornoteError, requestId: string) => JsonObject
  }
}
