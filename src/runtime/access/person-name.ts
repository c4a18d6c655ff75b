import { hash } from 'node:crypto'
import { objectIn, parseObject, stringIn } from '../../core/json.ts'

export const MAX_NAME_LENGTH = 256
const DIGEST_LENGTH = 12

/** The person that a request names. The header comes first: a chat program sets it, while its users may write the body. */
export function personIn(header: unknown, body: unknown): string | undefined {
  const { user, safety_identifier: identifier, metadata } = objectIn(body)
  const fromHeader = typeof header === 'string' ? nameIn(utf8OrLatin1(header)) : undefined
  return fromHeader ?? nameIn(identifier) ?? nameIn(user) ?? nameIn(withoutSession(objectIn(metadata).user_id))
}

/** Node reads a header's bytes as Latin-1. Chat programs percent-encode those outside ASCII. */
function utf8OrLatin1(header: string): string {
  const bytes = header.replace(/%([89a-f][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
  const text = Buffer.from(bytes, 'latin1').toString()
  return text.includes('\ufffd') ? header : text
}

/** Claude Code puts its session's id in `user_id`, which would make each session another person. */
function withoutSession(id: unknown): unknown {
  if (typeof id !== 'string') return id
  const fields = id.startsWith('{') ? parseObject(id) : undefined
  return stringIn(fields?.account_uuid) || stringIn(fields?.device_id) || id.replace(/_session_[\da-f-]{36}$/, '')
}

function nameIn(value: unknown): string | undefined {
  const given = typeof value === 'number' ? String(value) : stringIn(value)?.trim()
  if (!given) return undefined
  // The digest keeps two long names apart.
  const short =
    given.length > MAX_NAME_LENGTH
      ? `${given.slice(0, MAX_NAME_LENGTH - DIGEST_LENGTH - 1)}~${hash('sha256', given).slice(0, DIGEST_LENGTH)}`
      : given
  // Through UTF-8 and back, half of a surrogate pair becomes a whole character.
  const name = Buffer.from(short).toString().normalize('NFC')
  return name.includes('@') ? name.toLowerCase() : name
}
