import { matchesOf, type PersonalDataMatch, toMatch } from './match.ts'
import { isPlaceholder, TECHNICAL_TERM } from './not-secrets.ts'
import { classChangeRate, looksGenerated } from './randomness.ts'

const IN_ADDRESS = /(?::\/\/(?:[^\s:/@]{0,64}:|(?=[\w-]{20,128}@)))([^\s/]{1,128})(?=@[\w[])/g
const IN_COMMAND =
  /(?:\s(?:-u|--user) ?["']?[\w.@-]{1,64}:|\b(?:mysql\w{0,8}\b.{0,80}? -p|(?:sshpass|(?:docker|podman|az) login)\b.{0,80}? -p ))([^\s"']+)/g

export const PASSWORD_WORD =
  /pass(?:word|wd|phrase|code)|identified by|(?<![a-z])(?:pass|pwd?|pin)|비밀 ?번호|비번|패스워드|암호/
const KEY_WORD =
  /secret|token|key|app_?id|credentials?|bearer|basic|kakaoak|auth(?:orization)?|session(?:_?id)?|(?<![a-z])sig(?:nature)?|토큰|시크릿|키/
const NAMED = new RegExp(`(?:(${PASSWORD_WORD.source})|${KEY_WORD.source})(?![a-z])`, 'gi')
/** What separates a name from its value: an operator (captured), or a few words. */
const SEPARATOR =
  /(?:_\w{1,12})?["'\]]{0,2}\s{0,3}(=>|:=|[:=>])\s{0,3}(?:(?<=authorization\W{1,6})[a-z-]{2,16} )?|(?:은|는|이|가|를|을|값은?|로)?(?: (?:for \S{1,24} )?(?:is|was|to|as|of|값은?):?)?\s{1,3}/iy
const VALUE = /"([^"\n]{1,256})"|'([^'\n]{1,256})'|["'`]?([!#-&(-_a-~]{1,512})/y
/** A password may hold a comma or a semicolon, and a key does not. */
const AFTER_KEY = /(?<=.{16})[,;].*/
const NEXT_PARAMETER = /[&;,][\w-]+=.*|<\/.*|(?<![.,;:?)\]}])[.,;:?)\]}]+$/

const MODEL_NAME = /^[A-Z]{2,4}-[A-Z\d-]+$/

interface NamedValue {
  name: string
  /** The `=` or `:` between them, if any. */
  sign: string | undefined
  value: string
  isQuoted: boolean
  /** Nothing follows it, so it is not the first word of a message such as "password: authentication failed". */
  isLast: boolean
}

function isPassword({ name, sign, value, isQuoted, isLast }: NamedValue): boolean {
  if (value.length < 4) return false
  if (sign?.includes('=') || (isQuoted && (sign || !value.includes(' ')))) return true
  if (TECHNICAL_TERM.test(value) || (!sign && MODEL_NAME.test(value))) return false
  if (sign && isLast && value.length >= 6) return true
  if (/^\d+$/.test(value)) return true
  // "Pin" and "pass" are everyday words.
  if (!sign && /^(?:pin|pass)$/i.test(name)) return false
  return (
    value.length >= 6 &&
    ((/\d/.test(value) && /[a-z]/i.test(value)) || /\w[!@#$%^&*]/.test(value) || classChangeRate(value) >= 0.25)
  )
}

function isKeyValue({ name, sign, value, isQuoted }: NamedValue): boolean {
  if (TECHNICAL_TERM.test(value)) return false
  const isPlainName = /^(?:key|키|basic|auth|sig)/i.test(name)
  if (sign && /^secret/i.test(name) && isQuoted) return true
  if (value.includes(' ')) return false
  if (sign && !isPlainName && value.length >= 8 && (/\d/.test(value) || classChangeRate(value) >= 0.3)) return true
  if (sign?.includes('=') && /^[a-z]{20,}$/i.test(value)) return !isPlainName || looksGenerated(value)
  if (/^[a-z\d]{20,}$/.test(value) && /\d/.test(value)) return true
  return value.length >= (sign ? 12 : 16) && looksGenerated(value)
}

function findNamed(text: string, name: RegExpExecArray): PersonalDataMatch[] {
  SEPARATOR.lastIndex = name.index + name[0].length
  const link = SEPARATOR.exec(text)
  if (!link) return []
  VALUE.lastIndex = SEPARATOR.lastIndex
  const match = VALUE.exec(text)
  if (!match) return []
  const quoted = match[1] ?? match[2]
  const bare = match[3] ?? ''
  const value = quoted ?? (name[1] ? bare : bare.replace(AFTER_KEY, '')).replace(NEXT_PARAMETER, '')
  if (isPlaceholder(value)) return []
  const isLast = /^[\r\n]?$/.test(text.charAt(match.index + match[0].length))
  const named = { name: name[0], sign: link[1], value, isQuoted: quoted !== undefined, isLast }
  if (!(name[1] ? isPassword(named) : isKeyValue(named))) return []
  const start = match.index + match[0].indexOf(value)
  return [{ kind: 'secret', start, end: start + value.length }]
}

/** Passwords and keys that are known by the name before them, or by their place in an address or a command. */
export function findNamedSecrets(text: string): PersonalDataMatch[] {
  const found: PersonalDataMatch[] = []
  for (const name of matchesOf(NAMED, text)) {
    if (name.index >= (found.at(-1)?.end ?? 0)) found.push(...findNamed(text, name))
  }
  for (const match of [...matchesOf(IN_ADDRESS, text), ...matchesOf(IN_COMMAND, text)]) {
    if (match[1] && !isPlaceholder(match[1])) found.push(toMatch('secret', match, match[1]))
  }
  return found
}
