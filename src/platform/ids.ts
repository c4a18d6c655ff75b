import { randomUUID } from 'node:crypto'

/** 24 hexadecimal digits that no one can guess. `randomUUID` draws from a pool, which saves a system call each time. */
export function randomId(): string {
  const uuid = randomUUID()
  return uuid.slice(0, 8) + uuid.slice(9, 13) + uuid.slice(24)
}
