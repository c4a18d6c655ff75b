import { matchesOf, type PersonalDataMatch, toMatch } from './match.ts'

const PREFILTER = /@|%40|골뱅이|[[({ ](?:at|앳)[\])} ]/i

// Each look-behind lets a match start only where a word does, which keeps the scan linear.
const NAME = String.raw`(?<![\w.%+\u00c0-\u024f-])[\w.%+\u00c0-\u024f-]+(?:'[\w.+-]+)?`
const LABEL = String.raw`[a-z\d\u00c0-\u024f-]{1,63}`
const SPELLED_DOT = String.raw` ?[[({](?:dot|점|닷|\.)[\])}] ?| dot | ?(?:점|닷|쩜) ?`
const DOT = String.raw`(?:\.|${SPELLED_DOT})`
const PROVIDER = '(?:gmail|naver|daum|hanmail|kakao|nate|hotmail|outlook|yahoo|icloud|protonmail)'
const COMMON_END = '(?:com|net|org|edu|gov|io|kr|uk)'

const ADDRESS = new RegExp(
  [
    String.raw`${NAME}(?:@|%40| ?[[({](?:at|앳|골뱅이|@)[\])}] ?| ?골뱅이 ?)(?:${LABEL}${DOT}){1,8}[a-z]{2,24}(?![a-z])`,
    // "Price at amazon.com" is a query, so a spaced "at" or "@" needs more evidence of an e-mail address.
    String.raw`${NAME}(?: @ ?|@ )(?:${LABEL} ?\. ?){1,4}${COMMON_END}\b`,
    String.raw`${NAME} at (?:${LABEL}(?:${SPELLED_DOT})){1,4}${COMMON_END}\b`,
    String.raw`${NAME}(?<=[\d._][a-z]{0,30}) at ${PROVIDER}\.${COMMON_END}\b`,
    String.raw`${NAME}@${PROVIDER}(?:[, ]com|닷컴|\b)`,
    String.raw`(?<![가-힣])[가-힣]{1,12}@(?:${LABEL}\.){1,8}[a-z]{2,24}(?![a-z])`,
    String.raw`(?:${NAME}|(?<![가-힣])[가-힣]{1,12})@[가-힣]{1,20}\.(?:한국|com|net|kr|co\.kr)`,
  ].join('|'),
  'gi',
)

/** Git remotes, `@2x` image names, package versions and systemd units. */
const LOOKALIKE = /^git@|@\d(?:\.\d+)?x\.[a-z]+$|@v?\d+\.(?:\d|x$)|\.(?:png|jpe?g|gif|svg|webp|js|json|css|service)$/i

/** In `postgres://app:password@host`, the password is a secret and the host is not personal. */
const LOGIN_IN_URL = /:\/\/[^\s/:]*:[^\s/]*$/
/** So is the token in `https://token@host`. */
const isTokenInUrl = (text: string, { 0: address, index }: RegExpExecArray) =>
  text.endsWith('://', index) && /^[\w-]{20,}@/.test(address)

export function findEmails(text: string): PersonalDataMatch[] {
  if (!PREFILTER.test(text)) return []
  return matchesOf(ADDRESS, text)
    .filter(([address]) => !LOOKALIKE.test(address))
    .filter(({ index }) => !LOGIN_IN_URL.test(text.slice(Math.max(0, index - 128), index)))
    .filter((match) => !isTokenInUrl(text, match))
    .map((match) => toMatch('email', match))
}
