import { anyOf, matchesOf, type PersonalDataMatch, toMatch } from './match.ts'
import { classChangeRate, hasBothCases, hasLongPart, isEncodedText, looksGenerated } from './randomness.ts'

/** How keys begin, as their issuers document it. */
const PREFIX = anyOf(
  '',
  /(?:sk|pk|rk|ak|tvly|pplx|xai|fc|key|pa|gl[a-z]{2,4}|xox[a-z]|xapp|pypi|nvapi|GOCSPX|sq0[a-z]{3}|xkeysib|csk|nv)-/,
  /(?:[spr]k|gh[pousr]|github_pat|hf|npm|gsk|r8|whsec|shp[a-z]{2}|do[opr]_v1|lin_api|ntn|secret|sbp|sb_secret)_/,
  /(?:dckr_pat|lsv2|pcsk|jina|glsa|sntry[su]|figd|up|ncp_iam|(?:test|live)_g?[sc]k)_/,
  /(?:dapi|ATATT|EAA|AGE-SECRET-KEY-|BSA)/,
)
const PREFIXED = new RegExp(String.raw`(?<![\w-])(?:${PREFIX.source})([\w-]{16,})`, 'g')
const LONG_TOKEN = /(?<![\w+/%-])[\w+/%-]{24,}(?:\.[\w-]{16,})*={0,2}/g
const KNOWN_FORMAT = anyOf(
  'g',
  /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b|\bSK[\da-f]{32}\b|\b[\da-f]{32}-us\d\d?\b/,
  /(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+){0,3}|(?:SG|ya29|hv[sb])\.[\w.-]{20,})/,
  /(?<![\w-])(?:AIza[\w-]{35,}|glpat-[\w-]{20,})/,
  // A Telegram bot's token; the path of a Slack or Discord hook
  /(?<!\d)\d{8,10}:AA[\w-]{30,}|(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,}/,
  /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)*[\w+/=]{16,})+(?:[\s\w+/=\\]{0,24}-----END [A-Z ]{0,40}-----)?/,
)
const PREFILTER = /[\w+/-]{19}|eyJ|-----/

const isKeyBody = (body: string) => !/x{8}/i.test(body) && (/[a-z\d]{20}/i.test(body) || looksGenerated(body))

/** With no prefix, only a long random string counts. Hashes are in one case, and links have ids of their own. */
function isBareKey(text: string, { 0: token, index }: RegExpExecArray): boolean {
  if (isEncodedText(token) || !hasBothCases(token) || !/\d/.test(token) || /^sha\d+-/.test(token)) return false
  return !/[.:]/.test(text.charAt(index - 1)) && hasLongPart(token) && classChangeRate(token) >= 0.3
}

/** Keys and tokens that are known by their issuer's prefix or format, or by their randomness. */
export function findKeys(text: string): PersonalDataMatch[] {
  if (!PREFILTER.test(text)) return []
  return [
    ...matchesOf(KNOWN_FORMAT, text),
    ...matchesOf(PREFIXED, text).filter(([, body = '']) => isKeyBody(body)),
    ...matchesOf(LONG_TOKEN, text).filter((match) => isBareKey(text, match)),
  ].map((match) => toMatch('secret', match))
}
