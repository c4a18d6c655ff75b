import { randomUUID } from 'node:crypto'

/** 24 hexadecimal digits that no one can guess. `randomUUID` draws from a pool, which saves a system call each time. */
export function randomId(): string {
  const uuid = randomUUID()
  return uuid.slice(0, 8) + uuid.slice(9, 13) + uuid.slice(24)
}

/** An id for a client's tool call. Whatever the next turn needs is kept under it. */
export function mintCallId(prefix: string): string {
  return `${prefix}_dn${randomId()}`
}

export function isMintedCallId(id: unknown): id is string {
  return typeof id === 'string' && /_dn[0-9a-f]{24}$/.test(id)
}
