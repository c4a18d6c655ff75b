import { parseObject } from '../../../../core/json.ts'
import { randomId } from '../../../../runtime/ids.ts'
import type { CallDelta } from '../wire.ts'

export interface AssembledCall {
  number: number
  id: string
  name: string
  arguments: string
  progress: ArgumentsProgress
}

/** Follows the brackets of a call's arguments, so that checking for completeness does not parse them each time. */
class ArgumentsProgress {
  isComplete = false
  #depth = 0
  #inString = false
  #escaped = false
  #closed = false

  /** `all` is the arguments so far, and ends with `piece`. */
  add(piece: string, all: string): void {
    if (this.#closed) {
      this.isComplete &&= piece.trim() === ''
      return
    }
    for (let at = 0; at < piece.length && !this.#closed; at++) {
      const character = piece[at]
      if (this.#escaped) this.#escaped = false
      else if (character === '"') this.#inString = !this.#inString
      else if (this.#inString) this.#escaped = character === '\\'
      else if (character === '{') this.#depth++
      else if (character === '}') this.#closed = --this.#depth === 0
    }
    this.isComplete = this.#closed && parseObject(all) !== undefined
  }
}

/** Some servers send the arguments as an object. */
export function argumentsOf({ function: called }: CallDelta): string {
  const input = called?.arguments ?? ''
  return typeof input === 'string' ? input : JSON.stringify(input)
}

/** Puts calls together from their pieces, for servers that leave out the index or the id, or give every call index 0. */
export class CallAssembly {
  readonly calls: AssembledCall[] = []
  readonly #byId = new Map<string, AssembledCall>()
  readonly #byIndex = new Map<number, AssembledCall>()

  /** Adds a piece to its call. `whole` says that each piece is a call of its own. */
  add(piece: CallDelta, whole = false): AssembledCall {
    const call = (whole ? undefined : this.#continuedBy(piece)) ?? this.#open(piece)
    if (typeof piece.index === 'number') this.#byIndex.set(piece.index, call)
    if (typeof piece.function?.name === 'string') call.name ||= piece.function.name
    const input = argumentsOf(piece)
    call.arguments += input
    call.progress.add(input, call.arguments)
    return call
  }

  #continuedBy(piece: CallDelta): AssembledCall | undefined {
    const { id, index } = piece
    const byIndex = typeof index === 'number' ? this.#byIndex.get(index) : this.calls.at(-1)
    if (!byIndex || (id && !this.#byId.has(id))) return undefined
    const call = id && !index ? (this.#byId.get(id) ?? byIndex) : byIndex
    // With no new id or index, a name and new arguments after complete ones start the next call.
    const startsNewCall = piece.function?.name && (!id || argumentsOf(piece)) && call.progress.isComplete
    return startsNewCall ? undefined : call
  }

  #open({ id }: CallDelta): AssembledCall {
    const call = {
      number: this.calls.length,
      id: id && typeof id === 'string' && !this.#byId.has(id) ? id : `call_${randomId()}`,
      name: '',
      arguments: '',
      progress: new ArgumentsProgress(),
    }
    if (id) this.#byId.set(id, call)
    this.calls.push(call)
    return call
  }
}
