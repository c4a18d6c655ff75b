import { anyOf, matchesOf, type PersonalDataMatch, toMatch } from './match.ts'
import { PASSWORD_WORD } from './named-secrets.ts'
import { isPlaceholder, TECHNICAL_TERM } from './not-secrets.ts'
import { hasLongPart, isEncodedText, looksGenerated } from './randomness.ts'

/** The maximum distance, in characters, between a value and its keyword. */
const MAX_DISTANCE = { key: 40, password: 32, plainPassword: 14 }

const KEY_WORD = anyOf(
  'i',
  /secret|token|credential|bearer|(?<!(?:primary|foreign|public|registry|cache|partition) )(?:api|\b|_)keys?\b/,
  /토큰|시크릿|(?:인증|서비스|앱|비밀|액세스|엑세스|접근|보안|발급|라이선스|개인|[^가-힣]|^)키(?:[가는를값도로와인]|[^가-힣]|$)/,
)
const ANY_PASSWORD_WORD = new RegExp(`(?!pin|암호[화학])(?:${PASSWORD_WORD.source})(?![a-rt-z])`, 'i')
const LOGIN_WORD = anyOf('i', ANY_PASSWORD_WORD, /\blog ?[io]n\b|\bsign ?in\b|\bcrack|로그인/)
/** What names a hash or an id, which looks just like a key. */
const ID_BEFORE =
  /(?:commit|sha-?\d*|md5|hash|checksum|digest|image|container|[gu]uid|\bid|커밋|해시|체크섬|이미지|컨테이너)[\s:=@]{0,3}$/i

const KEY_LIKE = /(?<![\w+/%.-])[\w+/%-]{20,512}={0,2}(?![\w+/%-])/g
const HEX_OR_UUID = /^(?:[\da-f]{32,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i
const PASSWORD_LIKE = /(?<![\w!@#$%^&*./\\-])[\w!@#$%^&*~]{7,64}(?![\w!@#$%^&*~/\\-]|\.\w)/g
/** A package's version, an issue's number, encoded words. */
const SIGNED_NAME = /@v?\d\d?$|^(?:issue|pr|bug|error)#\d+$|%[\dA-F]{2}/i

const isKeyLike = (value: string) =>
  HEX_OR_UUID.test(value) || (hasLongPart(value) && !isEncodedText(value) && looksGenerated(value))

/** The length of the longest keyword. */
const WORD_LENGTH = 10

function isNear(word: RegExp, text: string, { 0: value, index }: RegExpExecArray, maxDistance: number): boolean {
  const end = index + value.length
  const before = text.slice(Math.max(0, index - maxDistance - WORD_LENGTH), index)
  return word.test(`${before} ${text.slice(end, end + maxDistance + WORD_LENGTH)}`) && !ID_BEFORE.test(before)
}

/** Letters with a symbol and a digit look like a password. A word with digits may be a product name. */
function isPassword(text: string, match: RegExpExecArray): boolean {
  const [value] = match
  if (!/[a-z]/.test(value) || !/\d/.test(value) || isPlaceholder(value) || TECHNICAL_TERM.test(value)) return false
  if (/[!@#$%^&*]/.test(value))
    return !SIGNED_NAME.test(value) && isNear(LOGIN_WORD, text, match, MAX_DISTANCE.password)
  return /^[a-z]{4,}\d{2,}$/i.test(value) && isNear(ANY_PASSWORD_WORD, text, match, MAX_DISTANCE.plainPassword)
}

/** Values that look like a key or a password, in a sentence that speaks of one: "is … a valid API key". */
export function findNearbySecrets(text: string): PersonalDataMatch[] {
  const keys = KEY_WORD.test(text) ? matchesOf(KEY_LIKE, text) : []
  const passwords = LOGIN_WORD.test(text) ? matchesOf(PASSWORD_LIKE, text) : []
  return [
    ...keys.filter((match) => isKeyLike(match[0]) && isNear(KEY_WORD, text, match, MAX_DISTANCE.key)),
    ...passwords.filter((match) => isPassword(text, match)),
  ].map((match) => toMatch('secret', match))
}
