import { DoornoteError, messageOf } from '../../core/error.ts'

const rootOf = (error: unknown): unknown => (error instanceof Error && error.cause ? rootOf(error.cause) : error)
const codeOf = (error: unknown) => String((rootOf(error) as { code?: string } | undefined)?.code)

export const isBusy = (error: unknown) => codeOf(error).startsWith('SQLITE_BUSY')

export const isDamage = (error: unknown) => /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error))

/** An error in a collection's file. It names the collection and not the path, because gateway clients see it. */
export function indexFailure(name: string, doing: 'read' | 'written', cause: unknown): DoornoteError {
  if (cause instanceof DoornoteError && cause.code !== 'invalid_config') return cause
  let why = messageOf(rootOf(cause)).replace(/\.$/, '')
  if (isBusy(cause)) why = 'another index run is writing to it. Try again when that has ended'
  if (isDamage(cause)) why = `its file is damaged. Run "doornote index --remove ${name}", then index it again`
  return new DoornoteError('store_unavailable', `The collection "${name}" cannot be ${doing}: ${why}.`, { cause })
}
