import { getEventListeners } from 'node:events'
import type { ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import type { DoornoteError } from '../../core/error.ts'
import type { Usage } from '../../core/event.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Core } from '../../gateway/core.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import type { SessionStore } from '../../runtime/store/session-store.ts'
import type { Trace } from '../../runtime/tracing/trace.ts'
import type { KeyHistories } from '../mcp/key-histories.ts'
import type { Reservation } from './byte-budget.ts'

/** On Node 20 an abort signal is slow to create and to collect, so a connection's next request takes over an unused one. */
const unusedControllers = new WeakMap<Socket, AbortController>()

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
    if (this.#response.destroyed) return AbortSignal.abort()
    if (!this.#controller) {
      const { socket } = this.#response.req
      this.#controller = unusedControllers.get(socket) ?? new AbortController()
      unusedControllers.delete(socket)
    }
    return this.#controller.signal
  }

  /** Call when the reply has been sent, or the client has left. */
  end(): void {
    this.reservation.release()
    const controller = this.#controller
    if (!controller) return
    if (!this.#response.writableFinished) controller.abort()
    else if (getEventListeners(controller.signal, 'abort').length === 0)
      unusedControllers.set(this.#response.req.socket, controller)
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
