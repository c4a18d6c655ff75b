const NEGATOR =
  /\b(?:not(?! (?:only|just))|no(?![.-]| (?:more|less|fewer|later|matter|doubt))|never|cannot)\b|n['’]t\b|않|없|못[하했한해합]|(?<!뿐만? ?)아[니닌닙](?!라|면)|(?<=^| )[안못] /g
/** Words that deny without a negator, so that a text with one may say the same as a text with a negator. */
const IMPLIED =
  /\b(?:without|neither|nor|no(?:ne|thing|body)?|not|few|little|lack|fail|refus|den[iy]|reject|declin|avoid|prevent|stop|ignor|skip|miss|omit|exclud|except|instead|rather|only|hardly|rarely|seldom|ban(?:s|ned)?\b|prohibit|forbid|free\b|absen|remain|still|will|yet|until|un(?!der|it|i[vo])[a-z]{3}|non|dis[a-z]{4}|i(?:n|m|r|l)[a-z]+(?:ble|ent|ant|ate|al|ect|ive|id)\b|[a-z]+less\b)|불[가필법허참충일분]|금지|거[부절]|부[인족재정]|실패|무[료관시효]|미[달정확지포]|제외|어[렵려]|[마말][세라아고십]|모[르른릅]|몰[랐라]|아니|동결|예정|계획|ない|ません|ず|[不没無无未非]/

/** Whether a folded text has a word such as "not" or 않다. */
export const hasNegator = (folded: string) => folded.search(NEGATOR) >= 0

export const mayDeny = (folded: string) => hasNegator(folded) || IMPLIED.test(folded)

/** For each negator, the few words that it governs: those after it in English, and those before it in Korean. */
export function negatedPhrases(folded: string): string[] {
  return [...folded.matchAll(NEGATOR)].map(({ 0: negator, index }) => {
    const follows = /^[a-z]|[안못] $/.test(negator)
    const after = folded.slice(index + negator.length, index + negator.length + 40)
    if (follows) return /^(?: ?[^\s,.;]+){1,3}/.exec(after)?.[0] ?? ''
    const before = folded.slice(Math.max(0, index - 20), index).replace(/ 수[가는도]? ?$/, '')
    return /\S+ ?$/.exec(before)?.[0].replace(/[하되]?지[는도]? ?$/, '') ?? ''
  })
}
