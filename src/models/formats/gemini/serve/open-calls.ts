/** A function call or response as the client sent it. */
interface Named {
  id?: string | undefined
  name: string
}

/** The calls of one answer that wait for a response. Ids are optional, so a response may name only the function. */
export class OpenCalls {
  readonly ids: string[] = []
  readonly #answered = new Set<string>()
  readonly #byId = new Map<string, string>()
  readonly #byName = new Map<string, { ids: string[]; next: number }>()

  add(ownId: string, { id, name }: Named): void {
    this.ids.push(ownId)
    if (id) this.#byId.set(id, ownId)
    const queue = this.#byName.get(name) ?? { ids: [], next: 0 }
    queue.ids.push(ownId)
    this.#byName.set(name, queue)
  }

  /** Our id of the call that a response answers: the one with its id, else the first open one of its name. */
  take({ id = '', name }: Named): string | undefined {
    const queue = this.#byName.get(name) ?? { ids: [], next: 0 }
    let found = this.#byId.get(id) ?? queue.ids[queue.next++]
    while (found && this.#answered.has(found)) found = queue.ids[queue.next++]
    if (found) this.#answered.add(found)
    return found
  }
}
