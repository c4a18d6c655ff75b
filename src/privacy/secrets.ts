import { anyOf, type Finding, findingAt, matchesOf } from './finding.ts'

/** How keys begin, as their issuers document it. */
const PREFIX = anyOf(
  '',
  /^(?:sk|pk|rk|ak|tvly|pplx|xai|fc|key|pa|gl[a-z]{2,4}|xox[a-z]|xapp|pypi|nvapi|GOCSPX|sq0[a-z]{3}|xkeysib|csk)-/,
  /^(?:[spr]k|gh[pousr]|github_pat|hf|npm|gsk|r8|whsec|shp[a-z]{2}|do[opr]_v1|lin_api|ntn|secret|sbp|sb_secret)_/,
  /^(?:dckr_pat|lsv2|pcsk|jina|glsa|sntry[su]|figd|(?:test|live)_g?[sc]k)_/,
  /^(?:AIza|ya29\.|SG\.|hv[sb]\.|dapi|ATATT|EAA|AGE-SECRET-KEY-|BSA)/,
)
const LONG_TOKEN = /(?<![\w+/-])[\w+/-]{20,}(?:\.[\w-]{16,})*={0,2}/g
const EVIDENT = anyOf(
  'g',
  /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b|\bSK[\da-f]{32}\b|\b[\da-f]{32}-us\d\d?\b/,
  /(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+){0,3}|(?:SG|ya29|hv[sb])\.[\w.-]{20,})/,
  // A Telegram bot's token; the path of a Slack or Discord hook
  /(?<!\d)\d{8,10}:AA[\w-]{30,}|(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/,
  /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)*[\w+/=]{16,})+(?:[\s\w+/=\\]{0,24}-----END [A-Z ]{0,40}-----)?/,
)
const EVIDENT_HINT = /[\w-]{20}|eyJ|-----/

const IN_ADDRESS = /(?::\/\/[^\s:/@]{0,64}:)([^\s/]{1,128})(?=@[\w[])/g
const IN_COMMAND =
  /(?:\s(?:-u|--user) ?["']?[\w.@-]{1,64}:|\b(?:mysql\w{0,8}\b.{0,80}? -p|(?:sshpass|login)\b.{0,80}? -p ))([^\s"']+)/g

const PASSWORD_WORD = /pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd?|pin)|비밀 ?번호|비번|패스워드|암호/
const KEY_WORD =
  /secret|token|key|credentials?|bearer|basic|kakaoak|auth(?:orization)?|session_?id|(?<![a-z])sig(?:nature)?|토큰|시크릿|키/
const NAMED = new RegExp(`(?:(${PASSWORD_WORD.source})|${KEY_WORD.source})(?![a-z])`, 'gi')
/** What stands between a name and its value: a sign (captured), or a few words. */
const LINK =
  /(?:_\w{1,12})?["'\]]{0,2}\s{0,3}(=>|:=|[:=])\s{0,3}(?:(?<=authorization\W{1,6})[a-z-]{2,16} )?|(?:은|는|이|가|를|을|값은?|로)?(?: (?:for \S{1,24} )?(?:is|was|to|as|of|값은?):?)?\s{1,3}/iy
const VALUE = /"([^"\n]{1,256})"|'([^'\n]{1,256})'|["'`]?([!#-&(-_a-~]{1,512})/y
const NEXT_PARAMETER = /[&;,][\w-]+=.*|(?<![.,;:?)\]}])[.,;:?)\]}]+$/

const PLACEHOLDER = anyOf(
  'i',
  /^(?:[<[{(]|\$[{(]|\$[a-z_]+$|%\w+%$|[x*.#_-]+$|\.{0,2}\/[a-z]+\/|https?:)/,
  /^(?:your|my|the|some|insert|enter)[-_ ]?(?:\w+[-_ ])?(?:api|key|token|secret|pass)[a-z_ -]*$|x{6}/,
  /^(?:undefined|null|none|nil|true|false|required|optional|string|text|empty|invalid|incorrect|expired|missing|denied)$/,
  /^(?:pass(?:word|wd)?|pwd|secret|token|yes|no|not|reset|change|forgot|error|hidden|redacted)$/,
  // Code that reads a secret from elsewhere
  /^[a-z_]+(?:\.[a-z_]+)*[([]|^[a-z_]+(?:\.[a-z_]+)+$/,
)
const CONSTANT_NAME = /^[A-Z]+(?:_[A-Z\d]+)+$/
/** Names that follow "password" in questions about passwords. */
const TECHNICAL_TERM =
  /^(?:(?:sha|md|aes|rsa|base|utf|pbkdf|argon|oauth|wpa|win(?:dows)?|ios|ubuntu|iphone|office|rhel|centos|mysql|php|python|pkcs|ora|fido|v)[-#]?\d[\d.a-z-]{0,5}|0x[\da-f]+|(?:19|20)\d\d|\d+(?:\.\d+)+|\d+-?(?:bits?|digits?|char\w*))$/i

const classOf = (character: string) => (character <= '9' ? 0 : character <= 'Z' ? 1 : 2)

/** The share of a token's letters and digits that differ in class from the one before. Words rarely do. */
function disorderOf(token: string): number {
  let changes = 0
  let length = 0
  for (const part of token.split(/[^a-z\d]+/i)) {
    length += part.length
    for (let i = 1; i < part.length; i++) {
      const before = classOf(part.charAt(i - 1))
      const now = classOf(part.charAt(i))
      if (before !== now && !(before === 1 && now === 2)) changes++
    }
  }
  return changes / length
}

const hasLetterAndDigit = (value: string) => /\d/.test(value) && /[a-z]/i.test(value)
const hasBothCases = (value: string) => /[a-z]/.test(value) && /[A-Z]/.test(value)
const hasLongPart = (value: string) => /[a-z\d]{12}/i.test(value)

function looksGenerated(value: string): boolean {
  if (!hasLongPart(value)) return disorderOf(value) >= 0.2
  // A name in camel case has few capitals; random letters have about half.
  const capitals = value.replace(/[^A-Z]/g, '').length / value.length
  return (capitals >= 0.3 && hasBothCases(value)) || disorderOf(value) >= (/\d/.test(value) ? 0.12 : 0.19)
}

function isKey(text: string, { 0: token, index }: RegExpExecArray): boolean {
  if (PREFIX.test(token)) return looksGenerated(token.replace(PREFIX, ''))
  // With no prefix, only a long random string counts. Hashes are in one case, and links have ids of their own.
  if (token.length < 32 || !hasBothCases(token) || !/\d/.test(token) || /^sha\d+-/.test(token)) return false
  return !/[.:]/.test(text.charAt(index - 1)) && hasLongPart(token) && disorderOf(token) >= 0.3
}

const isPlaceholder = (value: string) => PLACEHOLDER.test(value) || CONSTANT_NAME.test(value)

function isPassword(value: string, sign: string | undefined, isQuoted: boolean): boolean {
  if (value.length < 4) return false
  if (sign?.includes('=') || (sign && isQuoted)) return true
  if (TECHNICAL_TERM.test(value)) return false
  if (/^\d+$/.test(value)) return true
  return value.length >= 6 && (hasLetterAndDigit(value) || /\w[!@#$%^&*]/.test(value) || disorderOf(value) >= 0.25)
}

function isKeyValue(value: string, sign: string | undefined, name: string): boolean {
  if (TECHNICAL_TERM.test(value) || value.includes(' ')) return false
  const isPlainName = /^(?:key|키|basic|auth|sig)/i.test(name)
  if (sign && !isPlainName && value.length >= 8 && /\d/.test(value)) return true
  if (sign?.includes('=') && /^[a-z]{20,}$/i.test(value)) return !isPlainName || looksGenerated(value)
  return value.length >= (sign ? 12 : 16) && looksGenerated(value)
}

function findNamed(text: string, name: RegExpExecArray): Finding[] {
  LINK.lastIndex = name.index + name[0].length
  const link = LINK.exec(text)
  if (!link) return []
  VALUE.lastIndex = LINK.lastIndex
  const match = VALUE.exec(text)
  if (!match) return []
  const quoted = match[1] ?? match[2]
  const value = quoted ?? (match[3] ?? '').replace(NEXT_PARAMETER, '')
  if (isPlaceholder(value)) return []
  if (!(name[1] ? isPassword(value, link[1], quoted !== undefined) : isKeyValue(value, link[1], name[0]))) return []
  const start = match.index + match[0].indexOf(value)
  return [{ kind: 'secret', start, end: start + value.length }]
}

/** Keys, tokens and passwords: by their issuer's prefix, their randomness, or the name that they are given. */
export function findSecrets(text: string): Finding[] {
  const found: Finding[] = []
  for (const name of matchesOf(NAMED, text)) {
    if (name.index >= (found.at(-1)?.end ?? 0)) found.push(...findNamed(text, name))
  }
  if (EVIDENT_HINT.test(text)) {
    for (const match of matchesOf(EVIDENT, text)) found.push(findingAt('secret', match))
    for (const match of matchesOf(LONG_TOKEN, text)) if (isKey(text, match)) found.push(findingAt('secret', match))
  }
  for (const match of [...matchesOf(IN_ADDRESS, text), ...matchesOf(IN_COMMAND, text)]) {
    if (match[1] && !isPlaceholder(match[1])) found.push(findingAt('secret', match, match[1]))
  }
  return found
}
